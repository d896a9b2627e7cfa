#include "model/layout/timeline_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace spanfire::layout {
namespace {

/// The least of 1, 2, 5, 10, 20, ... that is not below it.
double roundStepFrom(double least) {
    const auto power = std::pow(10.0, std::floor(std::log10(std::max(least, 1.0))));
    for (const double factor : {1.0, 2.0, 5.0})
        if (power * factor >= least)
            return power * factor;
    return power * 10;
}

std::int64_t stepAfter(std::int64_t timeNs, std::int64_t stepNs) {
    stepNs = std::max<std::int64_t>(stepNs, 1);
    return std::min(timeNs, std::numeric_limits<std::int64_t>::max() - stepNs) + stepNs;
}

} // namespace

std::vector<AxisTick> axisTicks(TimeRange offsets, int most) {
    if (offsets.empty() || most < 2)
        return {};
    const auto last = static_cast<double>(offsets.lastNs);
    const auto step = roundStepFrom(static_cast<double>(offsets.lengthNs()) / (most - 1));
    const std::pair<double, std::string_view> units[] = {
        {1e9, "s"}, {1e6, "ms"}, {1e3, "µs"}, {1, "ns"}};
    const auto* unit = std::ranges::find_if(
        units, [&](const auto& each) { return each.first <= std::max(last, 1.0); });
    const int decimals =
        std::max(0, static_cast<int>(std::ceil(std::log10(unit->first / step) - 1e-9)));
    std::vector<AxisTick> ticks;
    const auto first = std::ceil(static_cast<double>(offsets.firstNs) / step);
    for (int count = 0; count < most && (first + count) * step <= std::min(last, 9e18); ++count) {
        const auto at = (first + count) * step;
        ticks.push_back(
            {static_cast<std::int64_t>(at),
             at == 0 ? "0" : fmt::format("{:.{}f} {}", at / unit->first, decimals, unit->second)});
    }
    return ticks;
}

std::vector<std::size_t> spacedTimes(std::span<const std::int64_t> times, TimeRange window,
                                     std::int64_t stepNs) {
    std::vector<std::size_t> picked;
    for (auto at = std::ranges::lower_bound(times, window.firstNs);
         at != times.end() && *at <= window.lastNs;
         at = std::lower_bound(at + 1, times.end(), stepAfter(*at, stepNs)))
        picked.push_back(at - times.begin());
    return picked;
}

std::vector<std::uint32_t> spacedRows(const query::Waterfall& waterfall,
                                      std::span<const std::uint32_t> rows, TimeRange window,
                                      std::int64_t stepNs) {
    const auto startOf = [&](std::uint32_t row) { return waterfall.rows[row].time.firstNs; };
    auto at = std::ranges::lower_bound(rows, window.firstNs, {}, startOf);
    std::vector<std::uint32_t> picked;
    if (at != rows.begin())
        picked.push_back(*(at - 1));
    for (; at != rows.end() && startOf(*at) <= window.lastNs;
         at = std::ranges::lower_bound(at + 1, rows.end(), stepAfter(startOf(*at), stepNs), {},
                                       startOf))
        picked.push_back(*at);
    return picked;
}

std::vector<TimeRange> joinedRanges(std::span<const TimeRange> ranges, TimeRange window,
                                    std::int64_t stepNs) {
    std::vector<TimeRange> joined;
    auto at = std::ranges::lower_bound(ranges, window.firstNs, {}, &TimeRange::lastNs);
    while (at != ranges.end() && at->firstNs <= window.lastNs) {
        const auto next = std::ranges::lower_bound(
            at + 1, ranges.end(), stepAfter(at->lastNs, stepNs), {}, &TimeRange::firstNs);
        joined.push_back({at->firstNs, (next - 1)->lastNs});
        at = next;
    }
    return joined;
}

} // namespace spanfire::layout
