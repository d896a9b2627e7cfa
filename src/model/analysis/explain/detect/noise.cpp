#include "model/analysis/explain/detect/incidents.h"

#include <algorithm>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// Busy machines slow a part by less than this factor, and by a varying amount; a delay that is
/// steady needs less. For a few seconds, they may slow it by far more.
constexpr double kClearGrowth = 5;
constexpr double kClearSteadyGrowth = 2.5;
constexpr double kClearBriefGrowth = 15;
/// A vague slowdown is told if requests take this many times as long,
constexpr double kVagueGrowth = 2;
constexpr double kVagueBriefGrowth = 5;
/// or if it outgrew the other routes by this factor, and even the fastest requests got slower.
constexpr double kVagueContrast = 1.5;
constexpr double kVagueContrastAtDeploy = 1.25;
constexpr double kFastestShare = 0.1;
constexpr double kFastestGrowth = 1.2;
/// A host is slow if its services' own time grew by `kVagueGrowth`, and their latency by this.
constexpr double kHostLatencyGrowth = 1.5;
/// The added time must be this share of the traces that it is in; at a deploy less will do.
constexpr double kLeastTraceShare = 0.02;
constexpr double kLeastVagueTraceShare = 0.15;
constexpr double kLeastVagueTraceShareAtDeploy = 0.05;
constexpr std::size_t kMostComparedRoutes = 16;
/// A lock holds up only some requests, but by far more than a busy machine does: the value at this
/// quantile grows by this factor.
constexpr double kHeldUpQuantile = 0.85;
constexpr double kClearHeldUpGrowth = 10;
/// A neighbour's job, or a wave of a cache's entries that expire, is over within this time.
constexpr std::int64_t kLongestSpellNs = 60 * kSecondNs;
/// Such a wave adds fewer calls per request than this.
constexpr double kMostWaveCalls = 1.0 / 3;

/// Whether it passed by itself, and soon.
bool isSpell(const Scope& scope, const Split& split) {
    return split.ended() && !split.deploy && scope.during(split).lengthNs() < kLongestSpellNs;
}

bool holdsSomeUp(const Incident& incident) {
    const auto& sides = incident.root().step.sides;
    return incident.mechanism != Mechanism::Stall && incident.site == Incident::Site::Process &&
           incident.root().of == Shift::Of::PartTime &&
           quantileOf(sides[kNext], kHeldUpQuantile) >=
               kClearHeldUpGrowth * (quantileOf(sides[kBase], kHeldUpQuantile) + kMillisecondNs);
}

bool isWaveOfMisses(const Scope& scope, const Shift& root) {
    const auto& [base, next] = root.totals;
    return root.mechanism == Mechanism::ExtraCalls && base.count > 0 &&
           isSpell(scope, root.step.split) &&
           next.perRequest(next.count) - base.perRequest(base.count) < kMostWaveCalls;
}

double shareOfTraces(const LatencyParts& latency, const Incident& incident) {
    std::set<Index> entries;
    double tracesNs = 0;
    for (const auto* shift : incident.shifts)
        for (const auto& point : shift->step.sides[kNext])
            if (const auto entry = latency.requests[point.request].entry;
                entries.insert(entry).second)
                tracesNs += latency.requests[entry].durationNs;
    return incident.lostNs / tracesNs;
}

/// How much the own time of other routes grew: those of the same service, else of some others.
double driftAround(const Measurements& measured, const Shift& root) {
    const auto& latency = measured.latency;
    std::vector<Index> routes;
    for (const auto route : latency.routesOf[root.service])
        if (route != root.route && routes.size() < kMostComparedRoutes)
            routes.push_back(route);
    if (const auto growth = ownTimeGrowth(measured, routes, root.step.split))
        return *growth;
    for (Index route = 0; route < std::min(latency.routes.size(), kMostComparedRoutes); ++route)
        if (latency.routes[route].service != root.service)
            routes.push_back(route);
    return ownTimeGrowth(measured, routes, root.step.split).value_or(1);
}

bool standsOut(const Measurements& measured, const Incident& incident, bool given) {
    const auto& [scope, latency, costs] = measured;
    const auto& root = incident.root();
    const auto& step = root.step;
    if (incident.mechanism == Mechanism::Stall || root.of == Shift::Of::RouteTime ||
        (root.of == Shift::Of::HopTime && !isSteady(step)))
        return false;
    // More traffic means more queueing.
    const auto rates = requestRates(scope, latency, root.service, step.split);
    return rates[kNext] < kTrafficGrowth * rates[kBase] &&
           quantileOf(step.sides[kNext], kFastestShare) >=
               kFastestGrowth * quantileOf(step.sides[kBase], kFastestShare) &&
           step.growth / std::max(driftAround(measured, root), 1.0) >=
               (given ? kVagueContrastAtDeploy : kVagueContrast);
}

bool isOnlyTime(const Incident& incident) {
    return !incident.profiles.conclusive() && !incident.root().costs &&
           std::ranges::count(incident.shifts, Shift::Of::Failures, &Shift::of) == 0;
}

} // namespace

bool isVague(const Scope& scope, const Incident& incident) {
    const auto& root = incident.root();
    if (!isOnlyTime(incident) || incident.site == Incident::Site::Calling)
        return false;
    if (!root.step.split.deploy && !scope.sinceNs && scope.isBrief(root.step.split))
        return root.step.growth < kClearBriefGrowth;
    const bool steady = incident.mechanism != Mechanism::Stall &&
                        incident.site != Incident::Site::Host && root.of != Shift::Of::RouteTime &&
                        isSteady(root.step);
    return !incident.cohort && !holdsSomeUp(incident) &&
           root.step.growth < (steady ? kClearSteadyGrowth : kClearGrowth);
}

bool isNoise(const Measurements& measured, const Incident& incident) {
    if (!isOnlyTime(incident))
        return false;
    const auto& step = incident.root().step;
    const bool given = step.split.deploy || measured.scope.sinceNs;
    const double leastShare = step.growth >= kClearGrowth ? kLeastTraceShare
                              : given                     ? kLeastVagueTraceShareAtDeploy
                                                          : kLeastVagueTraceShare;
    if (shareOfTraces(measured.latency, incident) < leastShare ||
        isWaveOfMisses(measured.scope, incident.root()))
        return true;
    if (!isVague(measured.scope, incident))
        return false;
    if (!given && (measured.scope.isBrief(step.split) || isSpell(measured.scope, step.split)))
        return step.wholeGrowth < kVagueBriefGrowth;
    if (step.wholeGrowth >= kVagueGrowth)
        return false;
    if (incident.site == Incident::Site::Host)
        return incident.neighbours[0].second < kVagueGrowth ||
               step.wholeGrowth < kHostLatencyGrowth;
    return !standsOut(measured, incident, given);
}

} // namespace spanfire::analysis::diagnosis
