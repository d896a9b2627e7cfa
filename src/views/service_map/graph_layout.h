#pragma once

#include "model/base/result.h"

#include <QPolygonF>
#include <QRectF>

#include <optional>
#include <stop_token>
#include <vector>

namespace spanfire::views {

/// Boxes and the arrows between them. All sizes are in lines of text.
struct GraphShape {
    std::vector<QSizeF> nodes;
    std::vector<std::pair<std::size_t, std::size_t>> edges; ///< From and to.
    QSizeF labelSize; ///< The room to leave beside each edge; empty for none.

    bool operator==(const GraphShape&) const = default;
};

struct GraphLayout {
    struct Edge {
        QPolygonF line; ///< It ends at the arrow's tip.
        QRectF bounds;
        QRectF label; ///< Empty if no room was left for one.
    };

    GraphShape shape;
    QSizeF size;
    std::vector<QRectF> nodes;
    std::vector<Edge> edges;
};

/// Lays the graph out from left to right with Graphviz's `dot`. That runs as a program of its own,
/// since its library can neither be cancelled nor be used from two threads. It is given numbers
/// only, and no name from the data.
Result<GraphLayout> layOutGraph(GraphShape shape, std::stop_token stop);

} // namespace spanfire::views
