#include "model/analysis/explain/detect/shifts.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spanfire::analysis::diagnosis {
namespace {

/// Two readings show a step, and only a third shows that it goes on.
constexpr std::size_t kLeastReadings = 3;
/// A heap is sampled and holds some garbage, so a function's share of it swings by a few samples.
constexpr double kLeastLeakSamples = 16;
constexpr double kLeastLeakShare = 0.2;
/// The more it holds the more that swings, so it must also pass its earlier peak by this many
/// standard errors.
constexpr double kLeastLeakScore = 4;
/// Fewer readings than this rise in a row by chance in one process of several, so half of the
/// processes that run beside it must show the leak too.
constexpr std::size_t kLeastReadingsAlone = 5;
/// A reading this near the lowest, as a share of all growth, is from before the leak.
constexpr double kLeakStartShare = 0.15;
/// A cache that fills levels off: a leak's second half must keep this share of the first's pace.
constexpr double kLeastLatePace = 0.5;

struct HeapReading {
    std::int64_t timeNs = 0;
    double total = 0;
    std::map<query::Node, double> byNode;
};

std::map<data::ResourceId, std::vector<HeapReading>> heapReadings(const ProfileCosts& costs,
                                                                  Index service) {
    std::map<data::ResourceId, std::vector<HeapReading>> byProcess;
    for (const auto& slice : costs.byService[service].slices) {
        auto& readings = byProcess[slice.resource];
        if (readings.empty() || readings.back().timeNs != slice.time.firstNs)
            readings.push_back({slice.time.firstNs});
        for (const auto& sample : slice.samples) {
            readings.back().total += static_cast<double>(sample.cost.value);
            readings.back().byNode[costs.ownNode[sample.node]] +=
                static_cast<double>(sample.cost.value);
        }
    }
    return byProcess;
}

/// The function that holds the most more than at its lowest, and what it holds at each reading.
std::pair<FunctionGain, std::vector<double>>
fastestGrowing(const ProfileCosts& costs, const std::vector<HeapReading>& readings) {
    const auto& frameOf = costs.set.tree.frame;
    std::map<query::FrameId, double> growth;
    for (const auto& [node, bytes] : readings.back().byNode)
        growth[frameOf[node]] += bytes;
    for (const auto& [node, bytes] : readings.front().byNode)
        growth[frameOf[node]] -= bytes;
    FunctionGain function{
        std::ranges::max_element(growth, {}, [](auto& each) { return each.second; })->first};
    std::vector<double> held;
    double most = 0;
    for (const auto& reading : readings) {
        held.push_back(0);
        for (const auto& [node, bytes] : reading.byNode)
            if (frameOf[node] == function.frame) {
                held.back() += bytes;
                function.node = bytes > most ? node : function.node;
                most = std::max(most, bytes);
            }
    }
    return {function, std::move(held)};
}

std::optional<Shift> leakIn(const ProfileCosts& costs, const std::vector<HeapReading>& readings) {
    if (readings.size() < kLeastReadings)
        return std::nullopt;
    auto [function, held] = fastestGrowing(costs, readings);
    const auto last = held.size() - 1;
    const double lowest = std::ranges::min(held);
    auto first = last;
    while (first > 0 && held[first] > lowest + kLeakStartShare * (held[last] - lowest))
        --first;
    const double grown = held[last] - held[first];
    if (last - first + 1 < kLeastReadings || grown < kLeastLeakSamples * costs.quantum ||
        grown < kLeastLeakShare * readings[first].total ||
        readings[last].total - readings[first].total < grown / 2)
        return std::nullopt;
    const double peak = std::ranges::max(std::span(held).first(first + 1));
    if (held[last] - peak < kLeastLeakScore * std::sqrt((held[last] + peak) * costs.quantum))
        return std::nullopt;
    const auto pace = [&, &bytes = held](std::size_t from, std::size_t to) {
        return (bytes[to] - bytes[from]) * kSecondNs /
               static_cast<double>(readings[to].timeNs - readings[from].timeNs);
    };
    const auto middle = (first + last) / 2;
    if (pace(middle, last) < kLeastLatePace * pace(first, middle) ||
        pace(first, middle) < kLeakStartShare * pace(middle, last))
        return std::nullopt;
    const double rate = pace(first, last);
    // In a long series, the first readings of the leak were counted as before it.
    while (first > 0 && pace(first - 1, first) >= kLeastLatePace * rate)
        --first;
    function.gain = {.expected = held[first], .observed = held[last]};
    Shift shift{.of = Shift::Of::Heap,
                .step = {{.sinceNs = readings[first].timeNs + 1}},
                .mechanism = Mechanism::Leak,
                .costs = &costs,
                .function = function,
                .bytesPerSecond = rate,
                .fromTheStart = first == 0};
    for (const auto& reading : readings)
        shift.readings.push_back(reading.total);
    shift.firstLeaking = first + 1;
    return shift;
}

/// A leak that is as old as its process began with that process's deploy.
void dateByDeploy(const Scope& scope, data::ResourceId resource, std::int64_t timeNs, Shift& leak) {
    for (const auto& split : scope.deploySplits(leak.service))
        if (leak.fromTheStart && scope.sideOf(split, timeNs, resource) == kNext) {
            leak.step.split = split;
            leak.fromTheStart = false;
        }
}

void addLeaksOf(const Scope& scope, const ProfileCosts& costs, Index service,
                std::vector<Shift>& all) {
    std::map<std::string_view, std::size_t> processes; // By version.
    std::map<std::pair<std::string_view, query::FrameId>, std::vector<Shift>> leaks;
    for (const auto& [resource, readings] : heapReadings(costs, service)) {
        const auto& version = scope.processOf(resource).version;
        processes[version] += readings.size() >= kLeastReadings ? 1 : 0;
        if (auto leak = leakIn(costs, readings)) {
            leak->service = service;
            dateByDeploy(scope, resource, readings.back().timeNs, *leak);
            leaks[{version, leak->function.frame}].push_back(std::move(*leak));
        }
    }
    for (auto& [key, alike] : leaks)
        for (auto& leak : alike)
            if (2 * alike.size() >= processes[key.first] ||
                leak.readings.size() - leak.firstLeaking + 1 >= kLeastReadingsAlone)
                all.push_back(std::move(leak));
}

} // namespace

std::vector<Shift> findLeaks(const Measurements& measured) {
    std::vector<Shift> leaks;
    for (const auto& costs : measured.costs)
        if (costs.measures == CostKind::Heap)
            for (Index service = 0; service < measured.scope.services.size(); ++service)
                addLeaksOf(measured.scope, costs, service, leaks);
    return leaks;
}

} // namespace spanfire::analysis::diagnosis
