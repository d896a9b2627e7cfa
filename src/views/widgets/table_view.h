#pragma once

#include "views/state/app_state.h"

#include <QTableView>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

namespace spanfire::views {

struct TableColumn {
    QString title;
    int chars = 0;        ///< Its width in digits; columns with none share the rest.
    bool numeric = false; ///< Aligned right, and sorted largest first.
    QString help;
    /// A narrow table hides the columns with the highest first; 0 is never hidden.
    int dropOrder = 0;
};

struct TableCell {
    QString text;
    double bar = 0;     ///< A share from 0 to 1, drawn behind the text.
    std::string swatch; ///< A dot in the colour of this service or package.
    Icon icon = Icon::None;
    QColor colour; ///< Of the text, if it is not the usual one.
    bool dimmed = false;
    QString tooltip; ///< Plain; by default the text, where it does not fit.
};

using SortKey = std::variant<double, std::int64_t, std::string_view>;

/// A table's content. The functions own what they read, which never changes; `cell` is called
/// only for what is on screen, and the other two also on a worker.
struct TableRows {
    std::size_t count = 0;
    std::function<TableCell(std::size_t row, int column)> cell;
    std::function<SortKey(std::size_t row, int column)> sortKey;
    /// What stays the same for a row when new data comes, such as `hashBytes` of its name.
    std::function<std::uint64_t(std::size_t row)> identity;
};

/// A virtual, sortable table. Rows are in the given order until the user sorts them, and keep
/// their selection and scroll position when they are replaced. "Row" always means a position in
/// `TableRows`, however the table is sorted.
class TableView : public QTableView {
    Q_OBJECT
public:
    TableView(AppState& state, std::vector<TableColumn> columns, QWidget* parent = nullptr);

    /// Large tables are sorted on a worker first. `picked` is called with a row of these rows when
    /// the user clicks it or presses Enter, and `browsed`, if set, when the arrow keys reach it.
    void setRows(TableRows rows, std::function<void(std::size_t row)> picked = {},
                 std::function<void(std::size_t row)> browsed = {});
    void setColumnTitle(int column, const QString& title);
    void setColumnShown(int column, bool shown);
    /// Back to the given order, which the header shows as sorted by this column (-1: by none).
    void showGivenOrder(int column, Qt::SortOrder order = Qt::DescendingOrder);

    /// Highlights the row with this identity, now and in later rows. It calls nothing.
    void mark(std::optional<std::uint64_t> identity, bool scrollToIt = false);
    /// Browses to the row after (1) or before (-1) the marked one.
    void step(int direction);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;
    struct Content;

    void arrange(bool scrollToMark);
    void fitColumns();
    void choose(int position, bool picked);
    QString copiedText() const;

    AppState& state_;
    Model* model_;
    std::shared_ptr<const Content> latest_;
    std::vector<bool> wanted_;
    std::optional<std::uint64_t> marked_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
    int generation_ = 0;
    int shownGeneration_ = 0;
};

} // namespace spanfire::views
