#pragma once

#include "views/breakdown/breakdown_table.h"
#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QMenu;
class QToolButton;

namespace spanfire::views {

/// The selected samples by the values of one key, such as the thread or the tenant. A click on a
/// value filters by it.
class BreakdownView : public QWidget {
public:
    explicit BreakdownView(AppState& state, QWidget* parent = nullptr);

private:
    void buildHeader();
    void fillTypeMenu(QMenu& menu);
    void refresh();
    void present(Result<BreakdownTable> table, const DatasetPtr& data);
    void showKeys();
    void showRows();
    void toggleFilter(const std::string& key, const std::optional<std::string>& value);
    void toggleFirstRow();
    void showFirstRow();

    AppState& state_;
    QueryRunner runner_;
    TableView* table_;
    ContentOrReason* panel_;
    QComboBox* keys_;
    QLabel* note_;
    QToolButton* types_;
    QAction* firstRow_;
    std::optional<std::set<std::string>> beside_;
    std::optional<BreakdownRequest> asked_;
    std::shared_ptr<const BreakdownTable> shown_;
    DatasetPtr data_; ///< What `shown_` points into.
};

} // namespace spanfire::views
