#include "model/query/spans/critical_parts.h"

#include <algorithm>
#include <vector>

namespace spanfire::query {

void keepCriticalParts(TimeRange window, std::span<TimeRange> children) {
    std::vector<TimeRange*> latestFirst;
    latestFirst.reserve(children.size());
    for (auto& child : children)
        latestFirst.push_back(&child);
    std::ranges::sort(latestFirst, [](const TimeRange* a, const TimeRange* b) {
        return a->lastNs != b->lastNs ? a->lastNs > b->lastNs : a < b;
    });
    for (auto* child : latestFirst) {
        *child = {std::max(child->firstNs, window.firstNs), std::min(child->lastNs, window.lastNs)};
        if (child->lengthNs() == 0)
            *child = {};
        else
            window.lastNs = child->firstNs;
    }
}

} // namespace spanfire::query
