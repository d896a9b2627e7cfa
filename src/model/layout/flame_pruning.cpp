#include "model/layout/flame_pruning.h"

#include <algorithm>
#include <queue>

namespace spanfire::layout {

std::vector<PrunedBox> prunedFlame(const FlameLayout& layout, double leastWidth,
                                   std::size_t mostBoxes) {
    const auto& boxes = layout.boxes;
    if (boxes.empty())
        return {};
    // A box becomes a candidate once its parent and its wider siblings are kept.
    std::vector<bool> isKept(boxes.size());
    // At equal widths the upper row goes first. Comparing as floats hides rounding errors.
    std::priority_queue<std::pair<float, std::int64_t>> candidates;
    const auto offer = [&](BoxIndex box) {
        candidates.emplace(static_cast<float>(boxes[box].width()), -std::int64_t{box});
    };
    offer(0);
    for (; mostBoxes > 0 && !candidates.empty() && candidates.top().first >= leastWidth;
         --mostBoxes) {
        const auto box = static_cast<BoxIndex>(-candidates.top().second);
        candidates.pop();
        isKept[box] = true;
        if (const auto [first, end] = layout.childrenOf(box); first < end)
            offer(first);
        if (box != 0 && box + 1 < boxes.size() && boxes[box + 1].parent == boxes[box].parent)
            offer(box + 1);
    }

    std::vector<PrunedBox> pruned{{.end = 1, .total = layout.totalOf(0)}};
    std::vector<BoxIndex> origins{0};
    for (std::size_t at = 0; at < pruned.size(); ++at) {
        if (pruned[at].merged > 0)
            continue;
        const auto row = pruned[at].row + 1;
        for (auto [child, end] = layout.childrenOf(origins[at]); child < end; ++child) {
            if (isKept[child] || pruned.back().parent != at || pruned.back().merged == 0) {
                pruned.push_back({.start = boxes[child].start, .row = row, .parent = at});
                origins.push_back(child);
            }
            auto& box = pruned.back();
            box.end = boxes[child].end;
            box.total += layout.totalOf(child);
            if (!isKept[child])
                ++box.merged;
            else if (const auto* group = layout.groupOf(child))
                box.group = group->label;
            else
                box.frame = layout.frameOf(child);
        }
    }
    return pruned;
}

} // namespace spanfire::layout
