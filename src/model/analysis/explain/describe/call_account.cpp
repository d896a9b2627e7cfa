#include "model/analysis/explain/describe/mechanisms.h"
#include "model/analysis/explain/detect/cohorts.h"
#include "model/analysis/explain/measure/conventions.h"
#include "model/base/units.h"
#include "model/data/attributes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// Calls end at one duration if this share of the slow ones lie this near their median.
constexpr double kAlikeShare = 0.6;
constexpr double kAlikeWithin = 0.05;
constexpr std::size_t kLeastTimeouts = 4;
/// Nobody sets a shorter timeout, or one so near the usual duration.
constexpr double kShortestTimeoutNs = 50 * kMillisecondNs;
constexpr double kTimeoutOverUsual = 3;
/// Calls that succeed in the end suggest a timeout only if they are few and this long.
constexpr double kShortestSilentTimeoutNs = 900 * kMillisecondNs;
/// Retries are told if they multiply the calls of a trace by this.
constexpr double kRetriedLoad = 1.2;
/// A call is gone if fewer requests make it than this; some were under way when it changed.
constexpr double kGoneShare = 0.1;
/// Failures are of one route if it has this share of them.
constexpr double kFailingRouteShare = 0.8;
constexpr std::size_t kLongestMessage = 120;

std::string durationMove(double beforeNs, double afterNs) {
    return movementOf({"", "ns", beforeNs, afterNs});
}

/// A silent service is to blame as a traced one is. A database is no service.
void blamePeer(const LatencyParts& latency, Index part, Finding& finding) {
    if (const auto& peer = latency.peerOf(part); !peer.isStore || peer.service != kNone)
        finding.callee = peer.name;
}

/// Without the calls to other pods, which a delay on the way to one pod spares.
Step stepOfCohort(const Measurements& measured, const Incident& incident) {
    auto step = incident.root().step;
    const auto& dictionary = measured.scope.data.dictionary();
    if (const auto& cohort = incident.cohort; cohort && cohort->isOfProcess)
        std::erase_if(step.sides[kNext], [&](const Point& point) {
            return data::attributeText(dictionary, dictionary[point.resource].attributes,
                                       cohort->matcher.key) != cohort->matcher.value;
        });
    return step;
}

Account accountOfHop(const Measurements& measured, const Incident& incident, Finding& finding) {
    const auto& [scope, latency, costs] = measured;
    const auto& root = incident.root();
    const auto& hop = latency.hops[root.hop];
    const auto callee = serviceInText(scope, hop.callee);
    const auto caller = serviceInText(scope, hop.caller);
    const auto moved = durationMove(meanOf(root.step.sides[kBase]), meanOf(root.step.sides[kNext]));
    const auto answer = root.step.sides[kNext].front().span;
    const auto& tree = scope.data.spans();
    finding.operation =
        scope.data.dictionary()[tree[hop.isQueue ? answer : tree.parent(answer)].name];
    if (hop.isQueue) {
        finding.cause = finding.operation;
        return {fmt::format("Messages wait longer for {}", callee),
                fmt::format("That is the lag from the end of {}'s producer span to the start of "
                            "the consumer's. ",
                            caller),
                "check the queue's backlog, and how many consumers read it"};
    }
    finding.service = scope.nameOf(hop.caller);
    finding.callee = scope.nameOf(hop.callee);
    std::vector<std::string> callers;
    callers.reserve(incident.shifts.size());
    for (const auto* shift : incident.shifts)
        callers.push_back(serviceInText(scope, shift->service));
    finding.cause = "calls from " + listInText(callers, 2);
    const bool steady = isSteady(stepOfCohort(measured, incident));
    return {fmt::format("The network to {} is slow{}", callee,
                        steady ? "" : ", or calls queue before it"),
            fmt::format("The time between {}'s client span and {}'s server span {} a call. {} ",
                        caller, callee, moved,
                        steady ? "Nearly every call is delayed alike, as by the network or a "
                                 "proxy, unless a queue before the handler is always full."
                               : "The delay varies, as in a queue before the handler, a paused "
                                 "process or a lossy network."),
            fmt::format("check the network to {}, its CPU and its number of workers", callee)};
}

Account accountOfSerialCalls(const Measurements& measured, const Incident& incident,
                             Finding& finding) {
    const auto& latency = measured.latency;
    const auto& root = incident.root();
    const auto& [base, next] = root.totals;
    finding.cause = finding.operation = latency.routes[root.route].name;
    return {
        serviceInText(measured.scope, root.service) + " makes its calls one after another",
        fmt::format(
            "Its {} calls overlap less: {} ran in parallel on average, and now {}. Added up they "
            "take {} against {} before, but the wait for them {}. ",
            formatTimes(next.perRequest(next.count)), formatTimes(base.summedNs / base.criticalNs),
            formatTimes(next.summedNs / next.criticalNs),
            formatDuration(next.perRequest(next.summedNs)),
            formatDuration(base.perRequest(base.summedNs)),
            durationMove(base.perRequest(base.criticalNs), next.perRequest(next.criticalNs))),
        "find what now awaits each call before it starts the next"};
}

/// A new call often takes the place of one to the same peer, as a loop does of a join.
std::string replacedCallSentence(const LatencyParts& latency, const Shift& root) {
    PerSide<std::vector<Index>> requests;
    for (const auto side : kBothSides)
        for (const auto& point : root.step.sides[side])
            requests[side].push_back(point.request);
    for (const auto& [part, before] : totalsByPart(latency, requests[kBase]))
        if (latency.parts[part].peer == latency.parts[root.part].peer &&
            2 * before.holders > before.requests &&
            totalsOf(latency, requests[kNext], part).holders <
                kGoneShare * static_cast<double>(requests[kNext].size()))
            return fmt::format("It no longer calls {}. ", partInText(latency, part));
    return {};
}

Account accountOfMoreCalls(const Measurements& measured, const Shift& root,
                           const std::string& call) {
    const auto service = serviceInText(measured.scope, root.service);
    const auto& route = measured.latency.routes[root.route].name;
    const auto& [base, next] = root.totals;
    const auto each =
        base.count == 0 ? fmt::format("Each takes {}. {}", formatDuration(next.eachNs()),
                                      replacedCallSentence(measured.latency, root))
                        : fmt::format("Each takes {}, against {} before. ",
                                      formatDuration(next.eachNs()), formatDuration(base.eachNs()));
    if (root.mechanism == Mechanism::Retries)
        return {
            service + " retries a call",
            fmt::format("{} repeats {} after it fails: its attempts went from {} to {} a request. ",
                        route, call, formatTimes(base.perRequest(base.count)),
                        formatTimes(next.perRequest(next.count))),
            "find why the first attempts fail"};
    if (root.mechanism == Mechanism::RepeatedCalls)
        return {service + " repeats a call (N+1)",
                fmt::format("{} calls {} {} times per request, {}. {}", route, call,
                            formatTimes(next.countPerHolder()),
                            base.count == 0 ? "which it did not before"
                                            : "up from " + formatTimes(base.countPerHolder()),
                            each),
                "fetch them in one call, outside the loop"};
    if (base.holders >= base.requests * kAlikeShare &&
        next.countPerHolder() > base.countPerHolder() + 0.5)
        return {service + " makes a call more often",
                fmt::format("{} calls {} {} times per request, up from {}. {}", route, call,
                            formatTimes(next.perRequest(next.count)),
                            formatTimes(base.perRequest(base.count)), each),
                "find what makes the extra calls"};
    return {service + (base.count == 0 ? " makes an extra call" : " makes a call more often"),
            fmt::format("{} of the requests to {} call {}, where {} did. {}",
                        formatPercent(next.perRequest(next.holders)), route, call,
                        base.count == 0 ? "none" : formatPercent(base.perRequest(base.holders)),
                        each),
            base.count == 0 ? "find what makes that call"
                            : "check the hit rate of any cache that spares this call"};
}

Account accountOfSlowCall(const Measurements& measured, const Incident& incident,
                          Finding& finding) {
    const auto& latency = measured.latency;
    const auto& root = incident.root();
    const auto& [base, next] = root.totals;
    const auto& part = latency.parts[root.part];
    const auto service = serviceInText(measured.scope, root.service);
    const auto& peer = latency.peerOf(root.part).name;
    const auto callee = peer.empty() ? "what it calls" : peer;
    blamePeer(latency, root.part, finding);
    Account account{peer.empty() ? service + " waits longer for a call"
                                 : fmt::format("{} waits longer for {}", service, peer),
                    fmt::format("The time of a call to {} {}. ", finding.cause,
                                durationMove(base.eachNs(), next.eachNs())),
                    fmt::format("look at the load and the logs of {}", callee)};
    std::set<Index> others;
    for (const auto* shift : incident.shifts)
        if (shift->of == Shift::Of::PartTime && shift->part != root.part)
            others.insert(shift->part);
    if (!others.empty())
        account.evidence += fmt::format("{} to it slowed too. ",
                                        countOf(std::ssize(others), "other kind") + " of call");
    if (part.calleeRoute != kNone)
        account.evidence += fmt::format(
            "Its server span {}. ", durationMove((base.summedNs - base.outsideNs) / base.count,
                                                 (next.summedNs - next.outsideNs) / next.count));
    if (namesAWait(part.operation)) {
        finding.mechanism = Mechanism::Waiting;
        finding.callee.clear();
        account.headline =
            service + (latency.peerOf(root.part).isStore ? " waits for a connection pool"
                                                         : " waits for a connection or a lock");
        account.nextStep = "find who holds the connections, and check the pool's size";
    }
    return account;
}

/// The error that most of the spans give: their status, their exception or their HTTP status.
std::string commonestError(const query::Dataset& data, std::span<const Point> points) {
    const auto& dictionary = data.dictionary();
    Conventions conventions(dictionary);
    std::map<std::string, std::size_t> counts;
    for (const auto& point : points) {
        const auto& span = data.spans()[point.span];
        std::string text(dictionary[span.statusMessage]);
        for (const auto& event : span.events)
            if (text.empty())
                text = data::attributeText(dictionary, event.attributes, "exception.message");
        if (const auto status = conventions.numberOf(conventions.factsOf(span), SpanFacts::Status);
            text.empty() && status != 0)
            text = fmt::format("HTTP {}", status);
        text = shortened(std::string_view(text).substr(0, text.find('\n')), kLongestMessage);
        auto pattern = text;
        std::erase_if(pattern, [](char letter) { return letter >= '0' && letter <= '9'; });
        if (!text.empty() && 2 * ++counts[pattern] > points.size())
            return text;
    }
    return {};
}

/// Who repeats the failed calls, and by how much that multiplies the load.
std::string retrySentence(const Measurements& measured, const Shift& shift) {
    const auto& [scope, latency, costs] = measured;
    const auto& tree = scope.data.spans();
    PerSide<double> callsPerTrace{};
    std::set<Index> visited;
    std::set<std::string> retrying;
    for (const auto side : kBothSides) {
        std::set<TraceId> traces;
        double calls = 0;
        for (const auto& point : shift.step.sides[side])
            if (const auto* time = latency.find(latency.requests[point.request], shift.part)) {
                calls += time->count;
                traces.insert(tree[time->span].trace);
            }
        callsPerTrace[side] = traces.empty() ? 1 : calls / static_cast<double>(traces.size());
    }
    for (const auto& point : shift.step.sides[kNext])
        for (auto request = point.value > 0 ? point.request : kNone;
             request != kNone && visited.insert(request).second;) {
            const auto& served = latency.requests[request];
            if (std::ranges::any_of(latency.timesOf(served),
                                    [](auto& time) { return time.retries > 0; }))
                retrying.insert(serviceInText(scope, latency.serviceOf(request)));
            const auto caller = tree.parent(served.span);
            request = caller == query::kNoSpan ? kNone : latency.requestOfSpan[raw(caller)];
        }
    const double load = callsPerTrace[kNext] / callsPerTrace[kBase];
    if (retrying.empty() || load < kRetriedLoad)
        return {};
    return fmt::format("Retries by {} multiply the load {} times, to {} attempts a trace. ",
                       listInText(std::vector(retrying.begin(), retrying.end()), 3),
                       formatTimes(load), formatTimes(callsPerTrace[kNext]));
}

} // namespace

std::optional<double> timeoutOf(const Measurements& measured, const Shift& shift) {
    if (shift.part == kNone ||
        (shift.of != Shift::Of::Failures && shift.mechanism != Mechanism::SlowCall &&
         shift.mechanism != Mechanism::ExtraCalls && shift.mechanism != Mechanism::Retries))
        return std::nullopt;
    const auto& tree = measured.scope.data.spans();
    const double cut = affectedFrom(shift.step);
    Points slow;
    std::size_t failed = 0;
    for (auto point : shift.step.sides[kNext])
        if (point.value > cut && point.span != query::kNoSpan) {
            failed += tree[point.span].status == data::StatusCode::Error ? 1 : 0;
            point.value = static_cast<float>(tree[point.span].durationNs());
            slow.push_back(point);
        }
    const double medianNs = quantileOf(slow, 0.5);
    const auto alike = std::ranges::count_if(slow, [&](const Point& point) {
        return std::abs(point.value - medianNs) <= kAlikeWithin * medianNs;
    });
    const double usualNs = shift.of == Shift::Of::Failures
                               ? quantileOf(shift.step.sides[kBase], 0.25, &Point::wholeNs)
                               : quantileOf(shift.step.sides[kBase], 0.5);
    const bool cutOff =
        2 * failed > slow.size() ||
        (medianNs >= kShortestSilentTimeoutNs && 2 * slow.size() < shift.step.sides[kNext].size());
    if (!cutOff || slow.size() < kLeastTimeouts ||
        static_cast<double>(alike) < kAlikeShare * static_cast<double>(slow.size()) ||
        medianNs < std::max(kShortestTimeoutNs, kTimeoutOverUsual * usualNs))
        return std::nullopt;
    return medianNs;
}

Account accountOfCalls(const Measurements& measured, const Incident& incident, Finding& finding) {
    const auto& root = incident.root();
    if (root.of == Shift::Of::HopTime)
        return accountOfHop(measured, incident, finding);
    if (root.mechanism == Mechanism::SerialCalls)
        return accountOfSerialCalls(measured, incident, finding);
    finding.operation = measured.latency.parts[root.part].operation;
    finding.cause = partInText(measured.latency, root.part);
    if (root.mechanism == Mechanism::SlowCall)
        return accountOfSlowCall(measured, incident, finding);
    auto account = accountOfMoreCalls(measured, root, finding.cause);
    finding.cause += " in " + measured.latency.routes[root.route].name;
    return account;
}

Account accountOfFailures(const Measurements& measured, const Incident& incident,
                          Finding& finding) {
    const auto& latency = measured.latency;
    const auto& root = incident.root();
    const auto& part = latency.parts[root.part];
    const auto service = serviceInText(measured.scope, root.service);
    const bool worse = root.step.added > 0;
    auto failed = root.step.sides[worse ? kNext : kBase];
    std::erase_if(failed, [](const Point& point) { return point.value == 0; });
    finding.operation = part.operation;
    const auto routeOf = [&](const Point& point) { return latency.requests[point.request].route; };
    const auto route = routeOf(failed[failed.size() / 2]);
    finding.cause = static_cast<double>(std::ranges::count(failed, route, routeOf)) >=
                            kFailingRouteShare * static_cast<double>(failed.size())
                        ? partOfRouteInText(latency, root.part, route)
                        : partInText(latency, root.part);
    if (part.isCall())
        blamePeer(latency, root.part, finding);
    // A load generator's requests are calls, with no span above them.
    const bool calls =
        part.isCall() || measured.scope.data.spans()[failed[0].span].kind == data::SpanKind::Client;
    Account account{fmt::format("{}{} {}", service, calls ? "'s calls fail" : " fails",
                                worse ? "more" : "less")};
    if (const auto message = commonestError(measured.scope.data, failed); !message.empty())
        account.evidence = fmt::format("Most errors say \"{}\". ", message);
    if (!worse)
        return account;
    const auto fatal = std::ranges::count_if(
        failed, [&](auto& point) { return latency.requests[point.request].failed; });
    if (part.isCall() && fatal < std::ssize(failed))
        account.evidence += fmt::format("Of the {} with such an error, {} failed. ",
                                        countOf(std::ssize(failed), "request"),
                                        fatal == 0 ? "none" : formatCount(fatal));
    const auto retries = retrySentence(measured, root);
    if (!retries.empty()) {
        finding.mechanism = Mechanism::Retries;
        account.headline =
            service + (calls ? "'s calls fail and are retried" : " fails and is retried");
    }
    account.evidence += retries;
    account.nextStep = "open an example trace, and read the failed span's error";
    return account;
}

} // namespace spanfire::analysis::diagnosis
