#pragma once

#include "model/analysis/compare/diff.h"
#include "views/flame/flame_canvas.h"
#include "views/widgets/table_view.h"

#include <memory>

namespace spanfire::views {

/// With the widths of both sides added, what vanished is drawn as well as what appeared.
enum class DiffFigure { BothWidths, NewWidths, BaseWidths, SideBySide, Table };
inline constexpr const char* kDiffFigureTitles[] = {"Graph of both", "Graph of new",
                                                    "Graph of base", "Side by side", "Table"};

using DiffPtr = std::shared_ptr<const analysis::Diff>;

/// A diff with the flame graphs of one figure. Their nodes are those of its tree.
struct DrawnDiff {
    DiffPtr diff;
    std::vector<std::shared_ptr<const layout::FlameLayout>> graphs; ///< None for the table.
};

Result<std::shared_ptr<const DrawnDiff>> drawDiff(const query::Dataset& data, DiffPtr diff,
                                                  DiffFigure figure, std::stop_token stop);

FlamePicture diffPicture(const std::shared_ptr<const DrawnDiff>& drawn, std::size_t graph,
                         const DatasetPtr& data);

std::vector<TableColumn> diffColumns();
/// A row's identity is `hashBytes` of the function's name.
TableRows diffRows(const DiffPtr& diff, const DatasetPtr& data);

/// What the three colours mean.
class DiffLegend : public QWidget {
public:
    explicit DiffLegend(QWidget* parent = nullptr);
    /// It keeps its room while it is not shown.
    void setShown(bool shown);
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    bool shown_ = true;
};

} // namespace spanfire::views
