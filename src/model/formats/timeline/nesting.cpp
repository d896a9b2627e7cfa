#include "model/formats/timeline/nesting.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace spanfire::formats::timeline {
namespace {

/// Starts and durations are rounded apart, so slices that touch can seem to overlap by this much.
constexpr std::int64_t kRoundingNs = 1000;

bool strictlyContains(const Slice& outer, const Slice& inner) {
    return outer.startNs <= inner.startNs && *inner.endNs <= *outer.endNs &&
           *inner.endNs - inner.startNs < *outer.endNs - outer.startNs;
}

/// Some tools write a slice when it starts, and others when it ends. Of two slices with the same
/// start and end, only this habit tells which is the parent.
bool listsChildrenFirst(const std::vector<Slice>& slices) {
    std::int64_t votes = 0;
    for (std::size_t at = 1; at < slices.size(); ++at)
        votes += (strictlyContains(slices[at], slices[at - 1]) ? 1 : 0) -
                 (strictlyContains(slices[at - 1], slices[at]) ? 1 : 0);
    return votes > 0;
}

} // namespace

data::AttributesId merged(data::DictionaryBuilder& builder, data::AttributesId first,
                          data::AttributesId second) {
    if (first == second || first == data::AttributesId{} || second == data::AttributesId{})
        return std::max(first, second);
    std::vector<data::Attribute> all;
    absl::flat_hash_set<data::StringId> keys;
    for (const auto set : {second, first})
        for (const auto& attribute : builder.dictionary()[set])
            if (keys.insert(attribute.key).second)
                all.push_back(attribute);
    return builder.attributes(all);
}

std::int64_t pairEdges(Track& track, data::DictionaryBuilder& builder) {
    std::int64_t unpaired = 0;
    auto& slices = track.slices;
    auto edges = std::exchange(track.edges, {});
    std::ranges::stable_sort(edges, {}, &Edge::timeNs);
    // Both kinds of stack may still hold slices that were closed through the other.
    std::vector<std::size_t> open;
    absl::flat_hash_map<data::StringId, std::vector<std::size_t>> openByName;
    const auto innermost = [&](std::vector<std::size_t>& stack) {
        while (!stack.empty() && slices[stack.back()].endNs)
            stack.pop_back();
        return stack.empty() ? nullptr : &slices[stack.back()];
    };
    for (const auto& edge : edges) {
        if (edge.isBegin) {
            open.push_back(slices.size());
            openByName[edge.name].push_back(slices.size());
            slices.push_back({edge.timeNs, std::nullopt, edge.name, edge.attributes, edge.thread});
            continue;
        }
        const bool isNamed = edge.name != data::StringId{};
        auto* slice = innermost(isNamed ? openByName[edge.name] : open);
        if (slice) {
            slice->endNs = edge.timeNs;
            slice->attributes = merged(builder, slice->attributes, edge.attributes);
        } else {
            ++unpaired;
        }
    }
    return unpaired;
}

Nesting::Nesting(std::vector<Slice>& slices) : parents_(slices.size(), kNone) {
    if (listsChildrenFirst(slices))
        std::ranges::reverse(slices);
    std::ranges::stable_sort(slices, [](const Slice& a, const Slice& b) {
        return a.startNs != b.startNs ? a.startNs < b.startNs : *a.endNs > *b.endNs;
    });
    struct Open {
        std::size_t slice;
        std::int64_t endNs; ///< Never after that of the slice around it.
    };
    std::vector<Open> open;
    const auto close = [&](std::int64_t latestNs) {
        const auto timeNs = std::min(open.back().endNs, latestNs);
        open.pop_back();
        changes_.push_back({timeNs, open.empty() ? kNone : open.back().slice});
    };
    for (std::size_t at = 0; at < slices.size(); ++at) {
        const auto startNs = slices[at].startNs;
        const auto endNs = *slices[at].endNs;
        const auto hasEnded = [&](const Open& outer) {
            const auto outerStartNs = slices[outer.slice].startNs;
            if (outerStartNs == startNs)
                return false;
            return outer.endNs <= startNs ||
                   (outer.endNs - startNs <= kRoundingNs && endNs - outer.endNs > kRoundingNs);
        };
        while (!open.empty() && hasEnded(open.back()))
            close(startNs);
        const auto around = std::ranges::partition_point(
            open, [&](const Open& outer) { return endNs - outer.endNs <= kRoundingNs; });
        if (around != open.begin())
            parents_[at] = std::prev(around)->slice;
        if (around != open.end()) {
            overlapping_.push_back(at);
            continue;
        }
        open.push_back({at, open.empty() ? endNs : std::min(endNs, open.back().endNs)});
        changes_.push_back({startNs, at});
    }
    while (!open.empty())
        close(INT64_MAX);
}

std::size_t Nesting::sliceAt(std::int64_t timeNs) const {
    const auto after = std::ranges::upper_bound(changes_, timeNs, {}, &Change::timeNs);
    return after == changes_.begin() ? kNone : std::prev(after)->innermost;
}

} // namespace spanfire::formats::timeline
