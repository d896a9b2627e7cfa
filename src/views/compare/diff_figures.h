#pragma once

#include "model/analysis/compare/diff.h"
#include "views/flame/flame_canvas.h"
#include "views/widgets/table_view.h"

#include <memory>

namespace spanfire::views {

/// A diff with its flame graph, which has taken over the tree.
struct DrawnDiff {
    analysis::Diff diff;
    std::shared_ptr<const layout::FlameLayout> graph;
    std::vector<std::int8_t> trends; ///< By node.
};

Result<std::shared_ptr<const DrawnDiff>> drawDiff(const query::Dataset& data, analysis::Diff diff,
                                                  std::stop_token stop);

FlamePicture diffPicture(const std::shared_ptr<const DrawnDiff>& drawn, const DatasetPtr& data);

std::vector<TableColumn> diffColumns();
/// A row's identity is `hashBytes` of the function's name.
TableRows diffRows(const std::shared_ptr<const DrawnDiff>& drawn, const DatasetPtr& data);

/// What the three colours mean.
class DiffLegend : public QWidget {
public:
    explicit DiffLegend(QWidget* parent = nullptr);
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace spanfire::views
