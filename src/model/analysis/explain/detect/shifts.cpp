#include "model/analysis/explain/detect/shifts.h"

#include "model/base/units.h"

namespace spanfire::analysis::diagnosis {
namespace {

/// A number of calls has changed if it did by this factor, and by more than their duration.
constexpr double kCallFactor = 1.25;
/// From this many in one request, calls are a loop.
constexpr double kLeastLoop = 3;

} // namespace

Mechanism mechanismOf(const Part& part, const PerSide<PartTotals>& totals) {
    const auto& [base, next] = totals;
    const double baseCount = base.perRequest(base.count);
    const double addedCount = next.perRequest(next.count) - baseCount;
    const double slower = base.eachNs() > 0 ? next.eachNs() / base.eachNs() : 1;
    const bool more = addedCount > (std::max(kCallFactor, slower) - 1) * baseCount;
    if (more && 2 * (next.perRequest(next.retries) - base.perRequest(base.retries)) >= addedCount)
        return Mechanism::Retries;
    if (more && next.countPerHolder() >= std::max(kLeastLoop, kCallFactor * base.countPerHolder()))
        return Mechanism::RepeatedCalls;
    if (!part.isCall())
        return Mechanism::Unknown;
    return more ? Mechanism::ExtraCalls : Mechanism::SlowCall;
}

PerSide<double> requestRates(const Scope& scope, const LatencyParts& latency, Index service,
                             const Split& split) {
    if (scope.lacksRequests)
        return {};
    const auto requests = requestsBySide(scope, latency, latency.routesOf[service], split);
    PerSide<double> rates{};
    for (const auto side : kBothSides) {
        TimeRange time;
        for (const auto request : requests[side])
            time.include(latency.requests[request].startNs);
        if (requests[side].size() >= kMinRequests && time.lengthNs() > 0)
            rates[side] = static_cast<double>(requests[side].size()) * kSecondNs /
                          static_cast<double>(time.lengthNs());
    }
    return rates;
}

Sides sidesOf(const Scope& scope, Index service, const Split& split,
              const std::vector<query::Matcher>& matchers, const ProfileCosts* costs) {
    auto shared = narrowed(scope.services[service].selection, {.where = matchers});
    if (costs && costs->type != scope.data.types().all().data())
        shared.type = costs->type->selector();
    const bool byVersion = split.deploy && split.service == service;
    const auto since = clockTime(split.sinceNs);
    auto sides = byVersion ? narrowed(shared, versionSides(*split.deploy))
                           : Sides{shared, shared, "before " + since, "since " + since};
    const bool baseIsCut = split.baseFromNs != -Split::kOpenEnd;
    if (baseIsCut)
        sides.base.fromNs = split.baseFromNs;
    if (!byVersion || baseIsCut)
        sides.next.fromNs = split.sinceNs;
    if (split.ended())
        sides.base.toNs = sides.next.toNs = split.untilNs;
    if (!byVersion)
        sides.base.toNs = split.sinceNs - 1;
    if (!byVersion && split.ended())
        sides.nextLabel = fmt::format("{} to {}", since, clockTime(split.untilNs));
    return sides;
}

std::string clockTime(std::int64_t timeNs) {
    return isDate(timeNs) ? formatTime(timeNs).substr(11, 8) + " UTC"
                          : formatDuration(static_cast<double>(timeNs));
}

} // namespace spanfire::analysis::diagnosis
