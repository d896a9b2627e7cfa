#include "model/layout/flame_search.h"

#include <algorithm>

namespace spanfire::layout {

bool FlameMatches::touches(const FlameLayout& layout, const FlamePiece& piece) const {
    if (!piece.merged)
        return frames[raw(layout.frameOf(piece.box))];
    const auto next = std::ranges::lower_bound(boxes, piece.box);
    return next != boxes.end() && *next < layout.rowStarts[layout.rowOf(piece.box) + 1] &&
           layout.boxes[*next].start < piece.end;
}

BoxIndex FlameMatches::stopAfter(BoxIndex box, int direction) const {
    const auto count = std::ssize(stops);
    const auto at = std::ranges::find(stops, box) - stops.begin();
    return stops[at == count ? (direction > 0 ? 0 : count - 1) : (at + direction + count) % count];
}

Result<FlameMatches> searchFlame(const FlameLayout& layout, const query::Frames& frames,
                                 const query::Search& search, std::stop_token stop) {
    FlameMatches matches{.frames = std::vector<bool>(frames.size())};
    std::vector<bool> tested(frames.size());
    tested[0] = true; // The values of a key are no functions.
    std::vector<bool> within(layout.boxes.size());
    for (BoxIndex box = 1; box < layout.boxes.size(); ++box) {
        if (box % 4096 == 0 && stop.stop_requested())
            return cancelled();
        const auto frame = layout.frameOf(box);
        if (!tested[raw(frame)] && search.matches(frames.label(frame))) {
            matches.frames[raw(frame)] = true;
            ++matches.functions;
        }
        tested[raw(frame)] = true;
        within[box] = within[layout.boxes[box].parent];
        if (!matches.frames[raw(frame)])
            continue;
        matches.boxes.push_back(box);
        if (!within[box]) {
            matches.stops.push_back(box);
            matches.cost += layout.totalOf(box);
            matches.share += layout.boxes[box].width();
        }
        within[box] = true;
    }
    std::ranges::stable_sort(matches.stops, std::greater(),
                             [&](BoxIndex box) { return layout.boxes[box].width(); });
    return matches;
}

} // namespace spanfire::layout
