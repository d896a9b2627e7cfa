#pragma once

#include "model/base/result.h"
#include "model/query/samples/call_tree.h"
#include "model/query/samples/tree_by_key.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::layout {

/// A position in `FlameLayout::boxes`. Box 0 is the root.
using BoxIndex = std::uint32_t;

/// Horizontally, the root runs from 0 to 1. A box's width follows the sum of the absolute costs in
/// it, so that negative values take room too, and children always fit their parent.
struct FlameBox {
    double start = 0;
    double end = 0;
    query::Node node = 0;
    BoxIndex parent = 0;

    double width() const { return end - start; }
};

/// A call tree as boxes, a row for each depth. The example at `query::CallTree`, heaviest left,
/// gives five boxes and `rowStarts` = {0, 1, 2, 4, 5}: row 2 has the boxes from rowStarts[2] = 2 up
/// to, but not including, rowStarts[3] = 4. Box 2 is {start 0, end 0.75, node 3, parent 1}.
///
///            0                   0.5       0.75      1
///     row 0  [0 all                                  ]
///     row 1  [1 main                                 ]
///     row 2  [2 price                     ][3 parse  ]
///     row 3  [4 tax             ]
struct FlameLayout {
    std::shared_ptr<const query::CallTree> tree;
    std::vector<FlameBox> boxes;        ///< Row by row, left to right. None if all costs are zero.
    std::vector<BoxIndex> rowStarts{0}; ///< Each row's first box, then `boxes.size()`.
    bool hasNegatives = false;
    /// If the first row is the values of a key: the name of node 1, node 2 and so on. These nodes
    /// have the root's frame, since they are no functions.
    std::vector<query::KeyGroup> groups;

    std::size_t rowCount() const { return rowStarts.size() - 1; }
    std::size_t rowOf(BoxIndex box) const;
    query::FrameId frameOf(BoxIndex box) const { return tree->frame[boxes[box].node]; }
    const query::Cost& totalOf(BoxIndex box) const { return tree->total[boxes[box].node]; }
    const query::Cost& selfOf(BoxIndex box) const { return tree->self[boxes[box].node]; }
    /// Null unless the box is a value of the first row's key.
    const query::KeyGroup* groupOf(BoxIndex box) const;
    std::string_view labelOf(BoxIndex box, const query::Frames& frames) const;
    /// The first child and the one after the last.
    std::pair<BoxIndex, BoxIndex> childrenOf(BoxIndex box) const;
    std::optional<BoxIndex> boxAt(std::size_t row, double x) const;
};

/// The heaviest sibling comes first, and ties go by name, so that the picture does not depend on
/// the order of input.
Result<FlameLayout> flameLayout(std::shared_ptr<const query::CallTree> tree,
                                const query::Frames& frames, std::stop_token stop = {});
Result<FlameLayout> flameLayout(query::CallTree tree, const query::Frames& frames,
                                std::stop_token stop = {});

/// One box, or a run of neighbours that are each too thin to draw.
struct FlamePiece {
    double start = 0;
    double end = 0;
    BoxIndex box = 0; ///< The first.
    bool merged = false;
};

/// What shows of a row between `from` and `to`, where `pixel` is the least width worth drawing.
/// The work follows the number of pixels, not of boxes.
std::vector<FlamePiece> visiblePieces(const FlameLayout& layout, std::size_t row, double from,
                                      double to, double pixel);

/// Labels, root first, without the root itself.
std::vector<std::string> pathNames(const FlameLayout& layout, const query::Frames& frames,
                                   BoxIndex box);
/// The same without the value of the first row's key: the functions alone.
std::vector<std::string> callPath(const FlameLayout& layout, const query::Frames& frames,
                                  BoxIndex box);
/// By labels or names. A path of functions alone is looked for under each value of the first row's
/// key, from the left.
std::optional<BoxIndex> findPath(const FlameLayout& layout, const query::Frames& frames,
                                 std::span<const std::string> path);

} // namespace spanfire::layout
