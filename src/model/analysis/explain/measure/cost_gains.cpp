#include "model/analysis/explain/measure/profile_costs.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

namespace spanfire::analysis::diagnosis {
namespace {

/// With fewer requests in the base, a route's cost is not known, and is left out on both sides.
constexpr double kLeastBaseRequests = 3;
/// A route with this share of the requests can account for a rise in unlinked samples.
constexpr double kMajorRouteShare = 0.1;

/// Sums samples by the function that they are charged to.
class GainTally {
public:
    explicit GainTally(const ProfileCosts& costs) : costs_(costs) {}

    /// A sample of the base predicts `scale` times its value after the split.
    void add(const CostSlice& slice, std::size_t side, double scale) {
        for (const auto& sample : slice.samples) {
            const double value = slice.sign * static_cast<double>(sample.cost.value);
            const double variance = value * costs_.quantum;
            const auto gain =
                side == kBase
                    ? Gain{.expected = scale * value, .variance = scale * scale * variance}
                    : Gain{0, value, slice.request == kNone ? 0 : value, variance};
            byNode_[costs_.ownNode[sample.node]] += gain;
            if (costs_.inGc[sample.node])
                gc_ += gain;
        }
    }

    CostGains finish(CostGains gains) const {
        std::vector<std::pair<query::Node, Gain>> nodes(byNode_.begin(), byNode_.end());
        std::ranges::sort(nodes, {}, [](const auto& each) {
            return std::pair(-each.second.added(), each.first);
        });
        absl::flat_hash_map<query::FrameId, std::size_t> placeOf;
        for (const auto& [node, gain] : nodes) {
            gains.total += gain;
            if (node == 0)
                continue;
            const auto frame = costs_.set.tree.frame[node];
            const auto [place, isNew] = placeOf.try_emplace(frame, gains.functions.size());
            if (isNew)
                gains.functions.push_back({frame, node});
            gains.functions[place->second].gain += gain;
        }
        std::ranges::stable_sort(gains.functions, std::greater{},
                                 [](const FunctionGain& each) { return each.gain.added(); });
        gains.gc = gc_;
        gains.costs = &costs_;
        return gains;
    }

private:
    const ProfileCosts& costs_;
    absl::flat_hash_map<query::Node, Gain> byNode_;
    Gain gc_;
};

/// Sorted, and joined where they overlap.
std::vector<TimeRange> joinedWindows(std::vector<TimeRange> windows) {
    std::ranges::sort(windows, {}, &TimeRange::firstNs);
    std::vector<TimeRange> joined;
    for (const auto& window : windows) {
        if (!joined.empty() && joined.back().overlaps(window))
            joined.back().include(window);
        else
            joined.push_back(window);
    }
    return joined;
}

bool anyContains(const std::vector<TimeRange>& joined, std::int64_t timeNs) {
    const auto found = std::ranges::lower_bound(joined, timeNs, {}, &TimeRange::lastNs);
    return found != joined.end() && found->contains(timeNs);
}

/// How much of each side the profiles cover.
struct Exposure {
    using ByRoute = absl::flat_hash_map<Index, PerSide<double>>;

    PerSide<bool> profiled{};
    PerSide<double> seconds{};
    ByRoute linked;   ///< Requests by their own side,
    ByRoute unlinked; ///< and by the side that their time's unlinked samples count for.

    /// By how much unlinked work may have changed with no fault: the least, which differs only
    /// where traffic fell, and the most.
    std::pair<double, double> unlinkedScales() const {
        PerSide<double> all{};
        for (const auto& [route, counts] : unlinked)
            all = {all[kBase] + counts[kBase], all[kNext] + counts[kNext]};
        double scale = all[kBase] >= kLeastBaseRequests ? all[kNext] / all[kBase] : 0;
        const double trafficScale = scale;
        for (const auto& [route, counts] : unlinked)
            if (counts[kBase] >= kLeastBaseRequests &&
                counts[kNext] >= kMajorRouteShare * all[kNext])
                scale = std::max(scale, counts[kNext] / counts[kBase]);
        if (seconds[kBase] > 0)
            scale = std::max(scale, seconds[kNext] / seconds[kBase]);
        scale = scale > 0 ? scale : 1;
        return {trafficScale > 0 && trafficScale < 1 ? trafficScale : scale, scale};
    }
};

/// Samples with times of their own are divided at the split; other profiles go to one side whole.
PerSide<std::vector<TimeRange>> windowsBySide(const Scope& scope, const ServiceCosts& costs,
                                              const Split& split, bool divisible) {
    PerSide<std::vector<TimeRange>> sides;
    for (const auto& window : costs.windows) {
        std::vector pieces{window};
        if (divisible && !split.deploy && window.time.contains(split.sinceNs)) {
            pieces.push_back(window);
            pieces[0].time.lastNs = std::max(split.sinceNs - 1, window.time.firstNs);
            pieces[1].time.firstNs = split.sinceNs;
        }
        if (divisible && pieces.back().time.contains(split.untilNs))
            pieces.back().time.lastNs = split.untilNs;
        for (const auto& piece : pieces)
            if (const auto side = scope.sideOf(split, piece.middleNs(), piece.resource))
                sides[*side].push_back(piece.time);
    }
    return {joinedWindows(sides[kBase]), joinedWindows(sides[kNext])};
}

Exposure exposureOf(const Scope& scope, const LatencyParts& latency, const ServiceCosts& costs,
                    Index service, const Split& split) {
    const bool divisible = std::ranges::none_of(costs.slices, [](const CostSlice& slice) {
        return slice.request == kNone && slice.time.lengthNs() > kSecondNs;
    });
    const auto windows = windowsBySide(scope, costs, split, divisible);
    std::vector<TimeRange> all;
    all.reserve(costs.windows.size());
    for (const auto& window : costs.windows)
        all.push_back(window.time);
    all = joinedWindows(std::move(all));
    // Profiles whose windows are unknown or wrong are taken to cover every request.
    const bool coverAll = std::ranges::none_of(all, [&](const TimeRange& window) {
        return window.lengthNs() > 0 && window.overlaps(scope.time);
    });

    Exposure exposure;
    const auto requests = requestsBySide(scope, latency, latency.routesOf[service], split);
    for (const auto side : kBothSides) {
        exposure.profiled[side] = !windows[side].empty();
        for (const auto& window : windows[side])
            exposure.seconds[side] += static_cast<double>(window.lengthNs()) / kSecondNs;
        for (const auto index : requests[side]) {
            const auto& request = latency.requests[index];
            if (!coverAll && !anyContains(all, request.startNs))
                continue;
            ++exposure.linked[request.route][side];
            const bool movesOver = !split.deploy && anyContains(windows[1 - side], request.startNs);
            ++exposure.unlinked[request.route][movesOver ? 1 - side : side];
        }
    }
    return exposure;
}

CostGains compareSnapshots(const Scope& scope, const ProfileCosts& costs, Index service,
                           const Split& split) {
    const auto& slices = costs.byService[service].slices;
    PerSide<absl::flat_hash_map<data::ResourceId, std::int64_t>> latest;
    for (const auto& slice : slices)
        if (const auto side = scope.sideOf(split, slice.middleNs(), slice.resource))
            latest[*side][slice.resource] = slice.middleNs();
    if (latest[kBase].empty() || latest[kNext].empty())
        return {.costs = &costs};
    const double scale =
        static_cast<double>(latest[kNext].size()) / static_cast<double>(latest[kBase].size());
    GainTally tally(costs);
    for (const auto& slice : slices)
        if (const auto side = scope.sideOf(split, slice.middleNs(), slice.resource);
            side && latest[*side][slice.resource] == slice.middleNs())
            tally.add(slice, *side, scale);
    return tally.finish({.comparable = true});
}

} // namespace

double CostSlice::total() const {
    double sum = 0;
    for (const auto& sample : samples)
        sum += static_cast<double>(sample.cost.value);
    return sign * sum;
}

double Gain::score() const {
    return variance > 0 ? added() / std::sqrt(variance) : 0;
}

Gain& Gain::operator+=(const Gain& more) {
    expected += more.expected;
    observed += more.observed;
    linked += more.linked;
    variance += more.variance;
    return *this;
}

double CostGains::growthOverRest(const Gain& gain) const {
    // A few samples more on each side keep a rest of next to nothing from deciding.
    const double slack = 5 * costs->quantum;
    const double rest = (std::max(total.observed - gain.observed, 0.0) + slack) /
                        (std::max(total.expected - gain.expected, 0.0) + slack);
    return gain.observed / std::max(gain.expected, costs->quantum) / rest;
}

CostGains compareCosts(const Scope& scope, const LatencyParts& latency, const ProfileCosts& costs,
                       Index service, const Split& split) {
    const auto& own = costs.byService[service];
    if (own.slices.empty())
        return {.costs = &costs};
    if (costs.isSnapshot)
        return compareSnapshots(scope, costs, service, split);
    auto exposure = exposureOf(scope, latency, own, service, split);
    // Beside a sample of traces, unlinked samples are mostly those of the other requests.
    const bool skipsUnlinked = scope.lacksRequests && own.hasLinked();
    if (scope.lacksRequests)
        exposure.unlinked.clear();
    const auto [leastScale, unlinkedScale] = exposure.unlinkedScales();
    const bool unlinkedCount = exposure.profiled[kBase] && exposure.profiled[kNext];
    // Linked samples before the split show that a profile which went to the other side covers both.
    const bool allIsNew =
        !exposure.profiled[kBase] && std::ranges::none_of(own.slices, [&](const CostSlice& slice) {
            return scope.sideOf(split, slice.middleNs(), slice.resource) == kBase;
        });
    CostGains gains{.comparable = unlinkedCount, .seconds = exposure.seconds[kNext]};
    GainTally tally(costs);
    for (const auto& slice : own.slices) {
        const auto side = scope.sideOf(split, slice.middleNs(), slice.resource);
        if (side && slice.request == kNone && !skipsUnlinked && (unlinkedCount || allIsNew)) {
            tally.add(slice, *side, unlinkedScale);
            gains.leeway += side == kBase ? (unlinkedScale - leastScale) * slice.total() : 0;
        }
        if (!side || slice.request == kNone)
            continue;
        const auto counts = exposure.linked[latency.requests[slice.request].route];
        if (counts[kBase] >= kLeastBaseRequests && counts[kNext] > 0) {
            tally.add(slice, *side, counts[kNext] / counts[kBase]);
            gains.comparable = true;
        }
    }
    for (const auto& [route, counts] : exposure.linked)
        gains.requests += scope.lacksRequests && !skipsUnlinked ? 0 : counts[kNext];
    return tally.finish(gains);
}

CostGains compareCostsOf(const LatencyParts& latency, const ProfileCosts& costs, Index service,
                         const PerSide<std::vector<Index>>& requests) {
    const auto count = static_cast<double>(requests[kNext].size());
    GainTally tally(costs);
    for (const auto side : kBothSides)
        for (const auto request : requests[side])
            for (const auto& slice : std::ranges::equal_range(costs.byService[service].slices,
                                                              latency.requests[request].startNs, {},
                                                              &CostSlice::middleNs))
                if (slice.request == request)
                    tally.add(slice, side, count / static_cast<double>(requests[kBase].size()));
    return tally.finish({.comparable = true, .requests = count});
}

} // namespace spanfire::analysis::diagnosis
