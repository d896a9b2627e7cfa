#include "model/query/entities/traffic.h"

#include "model/base/units.h"

#include <algorithm>
#include <cmath>

namespace spanfire::query {
namespace {

/// A few requests say little of how long a pod ran: one alone would give a huge rate.
constexpr std::size_t kLeastToTellALifetime = 20;

std::map<std::string, TrafficTally> tallySilentCalls(const Dataset& data, const Entities& entities,
                                                     const TimeRange& range) {
    std::map<std::string, TrafficTally> tallies;
    if (std::ranges::any_of(entities.all, &Entity::silent))
        for (const auto& peer : silentPeers(data, entities.activities))
            for (auto& tally = tallies[peer.name]; const auto call : peer.calls)
                if (range.contains(data.spans()[call].startNs))
                    tally.add(data.spans()[call]);
    return tallies;
}

std::int64_t sharedNs(const TimeRange& one, const TimeRange& other) {
    return TimeRange{std::max(one.firstNs, other.firstNs), std::min(one.lastNs, other.lastNs)}
        .lengthNs();
}

} // namespace

void TrafficTally::add(std::int64_t durationNs, bool failed) {
    durations_.push_back(durationNs);
    errors_ += failed ? 1 : 0;
}

void TrafficTally::add(const data::Span& span) {
    add(span.durationNs(), span.status == data::StatusCode::Error);
}

void TrafficTally::add(const TrafficTally& more) {
    durations_.insert(durations_.end(), more.durations_.begin(), more.durations_.end());
    errors_ += more.errors_;
}

Traffic TrafficTally::over(std::int64_t windowNs) {
    Traffic traffic{.count = std::ssize(durations_), .errors = errors_};
    if (!durations_.empty())
        traffic.p95Ns = nearestRank(durations_, 95);
    if (windowNs > 0)
        traffic.perSecond =
            static_cast<double>(traffic.count) * kSecondNs / static_cast<double>(windowNs);
    return traffic;
}

std::int64_t nearestRank(std::vector<std::int64_t>& values, std::size_t percent) {
    const auto rank =
        values.begin() + static_cast<std::ptrdiff_t>((values.size() * percent - 1) / 100);
    std::ranges::nth_element(values, rank);
    return *rank;
}

std::int64_t rateWindowNs(const Dataset& data, const Selection& selection) {
    const bool isOneTrace = selection.span || selection.trace || data.spans().traceCount() < 2;
    return isOneTrace ? 0 : sharedNs(data.spans().timeRange(), selection.timeRange());
}

std::vector<Traffic> trafficOfRows(const Dataset& data, const Entities& entities,
                                   std::span<const EntityRow> rows, const TimeRange& range) {
    const auto& spans = data.spans();
    std::vector<TrafficTally> byResource(data.dictionary().count<data::ResourceId>());
    for (std::uint32_t at = 0; at < spans.size(); ++at)
        if (const SpanIndex span{at}; spans.isRequest(span) && range.contains(spans[span].startNs))
            byResource[raw(spans[span].resource)].add(spans[span]);
    auto silent = tallySilentCalls(data, entities, range);
    const auto windowNs = rateWindowNs(data, {.fromNs = range.firstNs, .toNs = range.lastNs});

    std::vector<Traffic> traffic;
    traffic.reserve(rows.size());
    for (const auto& row : rows) {
        const auto* entity = row.entity ? &entities.all[*row.entity] : nullptr;
        auto tally = entity && entity->silent() ? silent[entity->name] : TrafficTally();
        TimeRange lifetime;
        for (const auto member : row.activities) {
            tally.add(byResource[raw(entities.activities[member].resource)]);
            lifetime.include(entities.activities[member].spanTime);
        }
        const bool isPart =
            entity && (row.kind == EntityRow::Kind::Version || entity->type != "service");
        const bool byLifetime = isPart && windowNs > 0 && tally.size() >= kLeastToTellALifetime;
        traffic.push_back(tally.over(byLifetime ? sharedNs(lifetime, range) : windowNs));
    }
    return traffic;
}

std::string rateText(const Traffic& traffic) {
    if (!traffic.perSecond)
        return "×" + formatCount(traffic.count);
    // One unit for all, so that a column of rates can be compared at a glance.
    const double rate = *traffic.perSecond;
    return rate >= 9.95               ? formatCount(std::llround(rate)) + "/s"
           : rate >= 0.1 || rate == 0 ? fmt::format("{:.2g}/s", rate)
           : rate >= 0.001            ? fmt::format("{:.3f}/s", rate)
                                      : "<0.001/s";
}

std::string errorShareText(const Traffic& traffic) {
    if (traffic.errors == 0)
        return "0%";
    const double percent =
        100 * static_cast<double>(traffic.errors) / static_cast<double>(traffic.count);
    // Rounding must not turn some into none or into all.
    return percent < 0.1                    ? "<0.1%"
           : percent < 9.95                 ? fmt::format("{:.1f}%", percent)
           : traffic.errors < traffic.count ? fmt::format("{:.0f}%", std::min(percent, 99.0))
                                            : "100%";
}

std::string describeTraffic(const Traffic& traffic, std::string_view noun) {
    if (traffic.count == 0)
        return fmt::format("No {}s", noun);
    return fmt::format(
        "{}{}, {}, p95 {}", countOf(traffic.count, noun),
        traffic.perSecond ? " (" + rateText(traffic) + ")" : "",
        traffic.errors == 0
            ? "none failed"
            : fmt::format("{} failed ({})", formatCount(traffic.errors), errorShareText(traffic)),
        formatDuration(static_cast<double>(traffic.p95Ns)));
}

} // namespace spanfire::query
