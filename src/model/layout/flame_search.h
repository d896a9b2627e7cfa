#pragma once

#include "model/layout/flame_layout.h"
#include "model/query/search/search.h"

#include <vector>

namespace spanfire::layout {

struct FlameMatches {
    std::vector<bool> frames;    ///< By frame.
    std::vector<BoxIndex> boxes; ///< All that match, in order.
    std::vector<BoxIndex> stops; ///< Matches with no matching ancestor, widest first.
    std::size_t functions = 0;
    query::Cost cost; ///< Counts a sample once, however many of its frames match.
    double share = 0; ///< Of the root's width.

    /// Whether one of the piece's boxes matches.
    bool touches(const FlameLayout& layout, const FlamePiece& piece) const;
    /// The next (1) or the previous (-1) stop, going round. There must be one.
    BoxIndex stopAfter(BoxIndex box, int direction) const;
};

Result<FlameMatches> searchFlame(const FlameLayout& layout, const query::Frames& frames,
                                 const query::Search& search, std::stop_token stop = {});

} // namespace spanfire::layout
