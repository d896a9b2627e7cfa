#pragma once

#include "model/layout/flame_layout.h"

#include <string_view>
#include <vector>

namespace spanfire::layout {

/// Whether the name holds the text. Case counts only if the text has a capital.
bool nameMatches(std::string_view name, std::string_view text);

struct FlameMatches {
    std::vector<bool> frames;    ///< By frame.
    std::vector<BoxIndex> boxes; ///< All that match, in order.
    std::vector<BoxIndex> stops; ///< Matches with no matching ancestor, widest first.
    std::size_t functions = 0;
    query::Cost cost; ///< Counts a sample once, however many of its frames match.
    double share = 0; ///< Of the root's width.

    /// Whether one of the piece's boxes matches.
    bool touches(const FlameLayout& layout, const FlamePiece& piece) const;
};

Result<FlameMatches> searchFlame(const FlameLayout& layout, const query::Frames& frames,
                                 std::string_view text, std::stop_token stop = {});

} // namespace spanfire::layout
