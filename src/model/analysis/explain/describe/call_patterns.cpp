#include "model/analysis/explain/describe/drafts.h"
#include "model/base/units.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

namespace spanfire::analysis::diagnosis {
namespace {

/// From this many like calls in a request, one call for them all is worth the trouble,
constexpr double kLeastRepeats = 5;
/// if they take this share of their route's time.
constexpr double kLeastPatternShare = 0.2;
/// Calls run one after another if this share of their time is on the critical path.
constexpr double kSerialShare = 0.9;
/// Most handlers make a few dependent calls. It takes this many, to other services, and a saving of
/// this share of the request, to be worth a look.
constexpr double kLeastSerialCalls = 4;
constexpr double kLeastSerialSaving = 0.5;
/// Nobody notices a smaller saving.
constexpr double kLeastSerialSavingNs = 10 * kMillisecondNs;
/// Calls that take less of their whole traces than this are not worth anyone's time.
constexpr double kLeastPatternTraceShare = 0.05;
/// Something that fails for this share of its requests is broken, and has been since before the
/// data.
constexpr double kLeastFailingShare = 0.2;
constexpr double kLeastStandingFailures = 5;
/// Any system retries now and then.
constexpr double kLeastRetryShare = 0.1;
constexpr double kLeastRetries = 2;

/// The requests of one route, and what they spend in one part.
struct Pattern {
    const Measurements* measured = nullptr;
    Index route = kNone;
    std::span<const Index> requests;
    double routeNs = 0;  ///< All of their time,
    double tracesNs = 0; ///< and that of the outermost requests which wait for them.
    Index part = kNone;
    PartTotals totals;

    /// `weigh` picks the example: the request in which the pattern is plainest.
    Finding begin(Mechanism mechanism, double costNs, std::uint32_t PartTime::* weigh) const {
        const auto& [scope, latency, costs] = *measured;
        const auto& own = latency.routes[route];
        Finding finding{
            .kind = Finding::Kind::SlowRequests,
            .rank = Finding::Rank::Standing,
            .costNs = costNs,
            .cause = part == kNone ? "" : partInText(latency, part),
            .mechanism = mechanism,
            .service = scope.nameOf(own.service),
            .operation = part == kNone ? own.name : latency.parts[part].operation,
            .selection = narrowed(scope.services[own.service].selection, {.where = own.matchers})};
        const auto example = std::ranges::max(requests, {}, [&](Index request) {
            const auto* time = latency.find(latency.requests[request], part);
            return time ? time->*weigh : 0;
        });
        addExample(finding, scope, latency.requests[example].span);
        return finding;
    }
};

Draft repeatedCalls(const Pattern& pattern) {
    const auto& totals = pattern.totals;
    const double costNs = totals.criticalNs * (1 - 1 / totals.countPerHolder());
    return {
        Finding::Rank::Standing, costNs, [=](const Comparer&) {
            auto finding = pattern.begin(Mechanism::RepeatedCalls, costNs, &PartTime::count);
            const auto route = routeInText(*pattern.measured, pattern.route);
            const auto times = formatTimes(totals.countPerHolder());
            const bool serial = totals.criticalNs >= kSerialShare * totals.summedNs;
            finding.figure =
                Figure{.label = "calls per request", .after = std::round(totals.countPerHolder())};
            setTitle(finding, fmt::format("{} repeats a call {} times{} (N+1)", route, times,
                                          serial ? " in series" : ""));
            finding.text = fmt::format(
                "{} calls {} {} times per request, {}. The calls take {} each, and {} of its time. "
                "Next: fetch them in one call{}.",
                route, finding.cause, times,
                serial ? "one after another"
                       : fmt::format("about {} at a time",
                                     formatTimes(totals.summedNs / totals.criticalNs)),
                formatDuration(totals.eachNs()), formatPercent(totals.criticalNs / pattern.routeNs),
                serial ? ", or in parallel" : "");
            return finding;
        }};
}

Draft retriedCalls(const Pattern& pattern) {
    const auto& totals = pattern.totals;
    const double costNs = totals.criticalNs * totals.retries / totals.count;
    return {Finding::Rank::Standing, costNs, [=](const Comparer&) {
                auto finding = pattern.begin(Mechanism::Retries, costNs, &PartTime::retries);
                const auto route = routeInText(*pattern.measured, pattern.route);
                finding.kind = Finding::Kind::Errors;
                finding.figure = Figure{.label = "calls are retries",
                                        .unit = "%",
                                        .after = 100 * totals.retries / totals.count};
                setTitle(finding, fmt::format("{} retries after {}", route,
                                              countOf(std::llround(totals.retries), "error")));
                finding.text =
                    fmt::format("Of the {} from {} to {}, {} repeat one that had just failed. Such "
                                "retries multiply the load {} times. "
                                "Next: open the example trace, and read the failed spans' errors.",
                                countOf(std::llround(totals.count), "call"), route, finding.cause,
                                formatCount(std::llround(totals.retries)),
                                formatTimes(totals.count / (totals.count - totals.retries)));
                return finding;
            }};
}

Draft failingSpans(const Pattern& pattern) {
    const auto& totals = pattern.totals;
    const double costNs = totals.eachNs() * totals.failures;
    return {Finding::Rank::Standing, costNs + kFailureNs * totals.failures, [=](const Comparer&) {
                auto finding = pattern.begin(Mechanism::Errors, costNs, &PartTime::failures);
                const auto& latency = pattern.measured->latency;
                const auto route = routeInText(*pattern.measured, pattern.route);
                const bool isCall = latency.parts[pattern.part].isCall();
                const auto failing = finding.cause;
                finding.kind = Finding::Kind::Errors;
                finding.figure = Figure{.label = "error rate",
                                        .unit = "%",
                                        .after = 100 * totals.failures / totals.count};
                if (!isCall && failing == latency.routes[pattern.route].name)
                    finding.cause.clear();
                setTitle(finding, fmt::format("{} {} {} of the time", route,
                                              isCall ? "makes a call that fails" : "fails",
                                              formatPercent(totals.failures / totals.count)));
                finding.text = fmt::format(
                    "In {}, {} of {}{} failed, and the data shows no time when that began. "
                    "Next: open the example trace, and read the failed span's error.",
                    route, formatCount(std::llround(totals.failures)),
                    countOf(std::llround(totals.count), isCall                  ? "call"
                                                        : finding.cause.empty() ? "request"
                                                                                : "span"),
                    finding.cause.empty() ? "" : (isCall ? " to " : " of ") + failing);
                return finding;
            }};
}

/// `pattern.totals` holds all calls to other services; `longestNs` is the sum of each request's
/// longest.
Draft serialCalls(const Pattern& pattern, double longestNs) {
    const auto& totals = pattern.totals;
    const double costNs = totals.criticalNs - longestNs;
    return {Finding::Rank::Standing, costNs, [=](const Comparer&) {
                auto finding = pattern.begin(Mechanism::SerialCalls, costNs, &PartTime::count);
                const auto route = routeInText(*pattern.measured, pattern.route);
                const auto calls = formatTimes(totals.perRequest(totals.count));
                finding.figure = Figure{.label = "calls in series",
                                        .after = std::round(totals.perRequest(totals.count))};
                setTitle(finding, fmt::format("{} makes {} calls one after another", route, calls));
                finding.text = fmt::format(
                    "{} makes {} calls to other services that hardly overlap, and waits {} for "
                    "them. The longest takes {}. "
                    "Next: run those in parallel that do not need each other's answers.",
                    route, calls, formatDuration(totals.perRequest(totals.criticalNs)),
                    formatDuration(totals.perRequest(longestNs)));
                return finding;
            }};
}

std::optional<Draft> serialCallsOf(Pattern pattern) {
    const auto& latency = pattern.measured->latency;
    pattern.part = kNone;
    pattern.totals = {.requests = static_cast<double>(pattern.requests.size())};
    double longestNs = 0;
    for (const auto request : pattern.requests) {
        float ownLongestNs = 0;
        for (const auto& time : latency.timesOf(latency.requests[request]))
            if (latency.parts[time.part].isCall() && !latency.peerOf(time.part).isStore) {
                pattern.totals.add(time);
                ownLongestNs =
                    std::max(ownLongestNs, time.summedNs / static_cast<float>(time.count));
            }
        longestNs += ownLongestNs;
    }
    const auto& totals = pattern.totals;
    if (totals.perRequest(totals.count - totals.retries) < kLeastSerialCalls ||
        totals.criticalNs < kSerialShare * totals.summedNs ||
        totals.perRequest(totals.criticalNs - longestNs) < kLeastSerialSavingNs ||
        totals.criticalNs - longestNs <= std::max(kLeastSerialSaving * pattern.routeNs,
                                                  kLeastPatternTraceShare * pattern.tracesNs))
        return std::nullopt;
    return serialCalls(pattern, longestNs);
}

void addPatterns(Pattern pattern, std::vector<Draft>& drafts) {
    const auto& latency = pattern.measured->latency;
    std::unordered_set<Index> entries;
    for (const auto index : pattern.requests) {
        const auto& request = latency.requests[index];
        pattern.routeNs += request.durationNs;
        if (entries.insert(request.entry).second)
            pattern.tracesNs += latency.requests[request.entry].durationNs;
    }
    bool repeats = false;
    for (const auto& [part, totals] : totalsByPart(latency, pattern.requests)) {
        pattern.part = part;
        pattern.totals = totals;
        if (totals.retries >= std::max(kLeastRetries, kLeastRetryShare * totals.count))
            drafts.push_back(retriedCalls(pattern));
        else if (totals.failures >=
                 std::max(kLeastStandingFailures, kLeastFailingShare * totals.count))
            drafts.push_back(failingSpans(pattern));
        if (!latency.parts[part].isCall() ||
            totals.criticalNs < kLeastPatternTraceShare * pattern.tracesNs)
            continue;
        if ((totals.count - totals.retries) / totals.holders >= kLeastRepeats &&
            totals.criticalNs > kLeastPatternShare * pattern.routeNs &&
            !namesAWait(latency.parts[part].operation)) {
            drafts.push_back(repeatedCalls(pattern));
            repeats = true;
        }
    }
    if (auto serial = repeats ? std::nullopt : serialCallsOf(pattern))
        drafts.push_back(std::move(*serial));
}

/// Times that coincide are joined, which keeps the list short.
void addTrouble(const Scope& scope, const Split& split, std::vector<Split>& known) {
    const auto same = std::ranges::find_if(known, [&](const Split& each) {
        return each.deploy == split.deploy && scope.coincide(each, split);
    });
    if (same == known.end()) {
        known.push_back(split);
        return;
    }
    same->sinceNs = std::min(same->sinceNs, split.sinceNs);
    same->untilNs = std::max(same->untilNs, split.untilNs);
}

} // namespace

std::vector<std::vector<Index>> untroubledRequests(const Measurements& measured,
                                                   std::span<const Incident> incidents) {
    const auto& [scope, latency, costs] = measured;
    std::vector<std::vector<Split>> troubles(scope.services.size());
    for (const auto& incident : incidents)
        for (const auto* shifts : {&incident.shifts, &incident.symptoms})
            for (const auto* shift : *shifts)
                if (!shift->fromTheStart && shift->step.added >= 0)
                    addTrouble(scope, shift->step.split, troubles[shift->service]);
    std::vector<std::vector<Index>> byRoute;
    for (const auto& route : latency.routes) {
        std::map<std::string_view, std::vector<Index>> byVersion;
        for (const auto index : route.requests) {
            const auto& request = latency.requests[index];
            if (std::ranges::none_of(troubles[route.service], [&](const Split& split) {
                    return scope.sideOf(split, request.startNs, request.resource) == kNext;
                }))
                byVersion[scope.processOf(request.resource).version].push_back(index);
        }
        auto& kept = byRoute.emplace_back();
        for (auto& [version, requests] : byVersion)
            if (kept.empty() ||
                latency.requests[requests.back()].startNs > latency.requests[kept.back()].startNs)
                kept = std::move(requests);
    }
    return byRoute;
}

std::vector<Draft> draftCallPatterns(const Measurements& measured,
                                     const std::vector<std::vector<Index>>& requestsByRoute) {
    std::vector<Draft> drafts;
    for (Index route = 0; route < requestsByRoute.size(); ++route)
        if (!requestsByRoute[route].empty())
            addPatterns({&measured, route, requestsByRoute[route]}, drafts);
    return drafts;
}

} // namespace spanfire::analysis::diagnosis
