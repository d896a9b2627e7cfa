#pragma once

#include "model/layout/flame_layout.h"

namespace spanfire::layout {

/// A box of a flame graph that is cut down to fit in a document.
struct PrunedBox {
    double start = 0;
    double end = 0;
    std::size_t row = 0;
    std::size_t parent = 0; ///< A position among the pruned boxes.
    query::FrameId frame{};
    std::string group; ///< In place of a frame: a value of the first row's key.
    query::Cost total;
    std::size_t merged = 0; ///< If it has no frame: how many narrow siblings it stands for.
};

/// Keeps the widest boxes, at most `mostBoxes` and none under `leastWidth`. The dropped children of
/// a box are merged into one, so every kept box has its true total. Parents precede their children,
/// and siblings are in order.
std::vector<PrunedBox> prunedFlame(const FlameLayout& layout, double leastWidth,
                                   std::size_t mostBoxes);

} // namespace spanfire::layout
