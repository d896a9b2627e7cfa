#include "model/analysis/compare/diff_text.h"
#include "model/analysis/explain/describe/drafts.h"
#include "model/analysis/explain/describe/mechanisms.h"
#include "model/analysis/explain/detect/cohorts.h"
#include "model/base/text.h"
#include "model/base/units.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// The figures are those of one route if it holds this share of the lost time, else the service's.
constexpr double kOneRouteShare = 0.8;
constexpr std::size_t kMostSymptoms = 8;
/// A profile's total is the headline only if it shows the change.
constexpr double kVisibleCostGrowth = 1.1;
/// A mean latency that rose less, as under a new mix of requests, does not show the incident.
constexpr double kVisibleLatencyGrowth = 1.15;
/// A deploy this near the start of an incident is mentioned.
constexpr std::int64_t kNearDeployNs = 5 * kSecondNs;

class IncidentWriter {
public:
    IncidentWriter(const Measurements& measured, const Quotes& quotes, const Incident& incident)
        : measured_(measured), scope_(measured.scope), latency_(measured.latency), quotes_(quotes),
          incident_(incident), root_(incident.root()), split_(incident.split()) {
        // Whatever was deployed on a slow host did not slow it.
        if (incident.site == Incident::Site::Host)
            split_.deploy = nullptr;
        // A process has recovered only when all that it slowed has.
        if (incident.site == Incident::Site::Process && !split_.deploy)
            for (const auto* shift : incident.shifts)
                split_.untilNs = std::max(split_.untilNs, shift->step.split.untilNs);
    }

    Finding write(Finding::Rank rank, const Comparer& compare) && {
        finding_ = {.kind = kind(),
                    .rank = rank,
                    .costNs = incident_.lostNs,
                    .mechanism = incident_.mechanism,
                    .service = scope_.nameOf(incident_.service)};
        if (!root_.fromTheStart)
            finding_.sinceNs = split_.sinceNs;
        if (split_.ended())
            finding_.untilNs = split_.untilNs;
        chooseRequests();
        const auto opening = root_.of == Shift::Of::Failures ? measureFailures()
                             : showsOnlyInHop()              ? measureHop()
                                                             : measure(compare);
        auto account = accountOf();
        noteTimeout(account);
        say(finding_, fmt::format("{}{}.", openingWords(), opening));
        if (diff_ && diff_->reweighed)
            say(finding_, "The mix of requests changed too, which moves these averages.");
        say(finding_, trim(account.evidence));
        say(finding_, shareSentence());
        addCohort();
        addCircumstances();
        if (!account.nextStep.empty())
            say(finding_, fmt::format("Next: {}.", account.nextStep));
        addSymptoms();
        addExamples();
        setTitle(finding_, root_.fromTheStart ? account.headline
                                              : account.headline + " " +
                                                    whenInText(scope_, split_, incident_.service));
        return std::move(finding_);
    }

private:
    Finding::Kind kind() const {
        if (root_.of == Shift::Of::Failures)
            return Finding::Kind::Errors;
        const bool costRose =
            root_.costs || (incident_.profiles.cause && incident_.mechanism != Mechanism::Waiting);
        return split_.deploy || costRose ? Finding::Kind::Regression : Finding::Kind::SlowRequests;
    }

    /// Finds the route that lost the time, if it is only one, and the requests on each side.
    void chooseRequests() {
        std::map<Index, double> lostByRoute;
        double lostNs = 0;
        for (const auto* shift : incident_.shifts) {
            const auto& points = shift->step.sides[kNext];
            if (shift->service != root_.service ||
                (shift->of == Shift::Of::Failures && shift != &root_))
                continue;
            for (const auto& point : points) {
                lostByRoute[latency_.requests[point.request].route] += point.value;
                lostNs += point.value;
            }
        }
        routes_ = latency_.routesOf[root_.service];
        for (const auto& [route, routeNs] : lostByRoute)
            if (routeNs >= kOneRouteShare * lostNs && routes_.size() > 1 && !isOutsideRequests() &&
                !requestsBySide(scope_, latency_, {&route, 1}, split_)[kBase].empty()) {
                routes_ = {route};
                matchers_ = latency_.routes[route].matchers;
            }
        requests_ = latenciesOf(routes_, split_);
        const bool hidden = headlineCosts() ? incident_.profiles.tentative : !rose(requests_);
        if (root_.route != kNone && routes_.size() > 1 && hidden) {
            routes_ = {root_.route};
            matchers_ = latency_.routes[root_.route].matchers;
            requests_ = latenciesOf(routes_, split_);
        }
    }

    PerSide<Points> latenciesOf(std::span<const Index> routes, const Split& split) const {
        const auto requests = requestsBySide(scope_, latency_, routes, split);
        return {pointsOf(latency_, requests[kBase]), pointsOf(latency_, requests[kNext])};
    }

    static bool rose(const PerSide<Points>& latencies) {
        return meanOf(latencies[kNext]) >= kVisibleLatencyGrowth * meanOf(latencies[kBase]);
    }

    bool showsOnlyInHop() const {
        return root_.mechanism == Mechanism::Queue ||
               (incident_.site == Incident::Site::Way && !rose(requests_));
    }

    bool isOutsideRequests() const {
        const auto& cause = incident_.profiles.cause;
        return cause && cause->function.gain.linked <= cause->function.gain.observed / 2;
    }

    /// The profile whose total is the headline, if any is.
    const ProfileCosts* headlineCosts() const {
        if (root_.costs)
            return root_.costs;
        const auto& cause = incident_.profiles.cause;
        return incident_.mechanism == Mechanism::Cpu && cause ? cause->costs : nullptr;
    }

    /// Sets the sides and the figure, and returns the clause that tells them.
    std::string measure(const Comparer& compare) {
        const auto* costs = headlineCosts();
        const auto& cause = incident_.profiles.cause;
        // The evidence is the profile that shows the function.
        const auto* shown = costs ? costs : cause ? cause->costs : nullptr;
        auto sides = sidesOf(scope_, root_.service, split_, matchers_, shown);
        sides.scaling.basis = root_.basis;
        if (shown && !root_.costs && isOutsideRequests() && shown->measures != CostKind::Blocked)
            sides.scaling.basis =
                scope_.lacksRequests ||
                        (incident_.profiles.cpu && incident_.profiles.cpu->total.linked > 0 &&
                         shown->type->isCpu)
                    ? Basis::Second
                    : Basis::Request;
        finding_.selection =
            root_.fromTheStart ? sidesOf(scope_, root_.service, {}, {}, costs).base : sides.next;
        if (root_.fromTheStart)
            finding_.selection.toNs = scope_.selection.toNs;
        else
            diff_ = compare(sides);
        if (diff_ || !root_.costs)
            finding_.sides = std::move(sides);

        const auto latency = latencyFigure(requests_, diff_);
        auto latencyClause = fmt::format("{} {}", subject("the mean latency"), movementOf(latency));
        const auto cost = costs ? costFigure(*costs) : std::nullopt;
        finding_.figure = cost ? *cost : latency;
        if (!cost)
            return latencyClause;
        auto costClause = fmt::format("{} {}", subject(cost->label), movementOf(*cost));
        if (!root_.costs)
            costClause += " and the mean latency " + movementOf(latency);
        return costClause;
    }

    std::optional<Figure> costFigure(const ProfileCosts& costs) const {
        Figure figure{
            costs.isSnapshot && costs.measures == CostKind::Heap ? "heap in use"
                                                                 : measureName(*costs.type),
            costs.type->type.unit, root_.function.gain.expected, root_.function.gain.observed};
        if (root_.of == Shift::Of::Heap) {
            figure = {figure.label,          figure.unit,    root_.readings[root_.firstLeaking - 1],
                      root_.readings.back(), root_.readings, root_.firstLeaking};
        }
        if (diff_ && diff_->total.base > 0 &&
            diff_->total.next >= (root_.costs ? 1 : kVisibleCostGrowth) * diff_->total.base) {
            figure.label = costs.isSnapshot ? figure.label : quantityOf(*diff_);
            figure.before = diff_->total.base;
            figure.after = diff_->total.next;
        } else if (!root_.costs) {
            return std::nullopt;
        } else if (root_.of == Shift::Of::Cost) {
            figure.label += " of the cause";
        }
        if (figure.series.empty())
            setCostSeries(figure, costs);
        return figure;
    }

    /// Linked samples show the cost from request to request; others only the two sides.
    void setCostSeries(Figure& figure, const ProfileCosts& costs) const {
        if (!diff_ || !diff_->byRequest) {
            figure.series = {*figure.before, figure.after};
            figure.firstAfter = 1;
            return;
        }
        std::map<Index, float> byRequest;
        for (const auto& slice : costs.byService[root_.service].slices)
            for (const auto& sample : slice.samples)
                byRequest[slice.request] += static_cast<float>(sample.cost.value);
        auto points = requests_;
        for (auto& side : points)
            for (auto& point : side)
                point.value = byRequest[point.request];
        setSeries(figure, points, &Point::value);
    }

    std::string measureFailures() {
        const auto& sides = root_.step.sides;
        const auto& part = latency_.parts[root_.part];
        Figure figure{"error rate", "%", 100 * meanOf(sides[kBase]), 100 * meanOf(sides[kNext])};
        setSeries(figure, sides, &Point::value, 100);
        finding_.figure = figure;
        const auto both = sidesOf(scope_, root_.service, split_);
        const auto& worse = sides[root_.step.added > 0 ? kNext : kBase];
        const auto& example = scope_.data.spans()[std::ranges::max(worse, {}, &Point::value).span];
        query::Selection failed;
        if (!part.nameVaries)
            failed.operation = scope_.data.dictionary()[example.name];
        if (example.status == data::StatusCode::Error)
            failed.where = {{"span.status", {}, "error"}};
        finding_.selection = narrowed(root_.step.added > 0 ? both.next : both.base, failed);
        const auto counts = [&](std::size_t side) {
            return fmt::format("{} of {}",
                               formatCount(std::llround(meanOf(sides[side]) *
                                                        static_cast<double>(sides[side].size()))),
                               formatCount(std::ssize(sides[side])));
        };
        const auto& peer = part.isCall() ? latency_.peerOf(root_.part).name : std::string();
        return fmt::format(
            "the error rate {} {} from {}: {} requests, against {}",
            !part.isCall()
                ? "of " + serviceInText(scope_, root_.service) +
                      (example.kind == data::SpanKind::Client ? "'s calls" : " itself")
                : fmt::format("of {}'s calls to {}", serviceInText(scope_, root_.service),
                              peer.empty() ? part.operation : peer),
            root_.step.added > 0 ? "rose" : "fell", formatFigure(figure), counts(kNext),
            counts(kBase));
    }

    std::string measureHop() {
        const auto& sides = root_.step.sides;
        const bool isQueue = latency_.hops[root_.hop].isQueue;
        Figure figure{isQueue ? "time in the queue" : "time on the way", "ns", meanOf(sides[kBase]),
                      meanOf(sides[kNext])};
        setSeries(figure, sides, &Point::value);
        finding_.figure = figure;
        finding_.selection = sidesOf(scope_, root_.service, split_, matchers_).next;
        return fmt::format("a {}'s {} {}", isQueue ? "message" : "call", figure.label,
                           movementOf(figure));
    }

    /// "the mean latency of GET /cart in shop"
    std::string subject(std::string_view measure) const {
        if (!matchers_.empty())
            return fmt::format("{} of {}", measure,
                               namesVersions() ? latency_.routes[routes_[0]].name
                                               : routeInText(measured_, routes_[0]));
        return namesVersions()
                   ? std::string(measure)
                   : fmt::format("{} in {}", measure, serviceInText(scope_, root_.service));
    }

    bool namesVersions() const { return split_.deploy && split_.service == root_.service; }

    std::string openingWords() const {
        if (root_.fromTheStart)
            return "Throughout the data, ";
        if (split_.deploy)
            return fmt::format("In {} {}, against {}, ", split_.deploy->service, split_.deploy->to,
                               split_.deploy->from);
        return fmt::format("{} {}, ", split_.ended() ? "From" : "Since",
                           clockTime(split_.sinceNs) +
                               (split_.ended() ? " to " + clockTime(split_.untilNs) : ""));
    }

    Account accountOf() {
        if (root_.of == Shift::Of::Failures)
            return accountOfFailures(measured_, incident_, finding_);
        if (root_.of == Shift::Of::Heap)
            return accountOfLeak(measured_, incident_, finding_);
        if (incident_.site != Incident::Site::Process && incident_.site != Incident::Site::Host)
            return accountOfCalls(measured_, incident_, finding_);
        return accountOfProcess(measured_, incident_, static_cast<double>(requests_[kNext].size()),
                                diff_ ? &*diff_ : nullptr, finding_);
    }

    void noteTimeout(Account& account) {
        for (const auto* shifts : {&incident_.shifts, &incident_.symptoms})
            for (const auto* shift :
                 std::span(*shifts).first(std::min(shifts->size(), kMostSymptoms)))
                if (const auto timeoutNs = timeoutOf(measured_, *shift)) {
                    account.evidence += fmt::format(
                        "{} spans {} end alike after {}, as at a timeout. ",
                        shift->of == Shift::Of::Failures ? "The failed" : "The slow",
                        "of " + partInText(latency_, shift->part), formatDuration(*timeoutNs));
                    if (shifts == &incident_.shifts && finding_.mechanism != Mechanism::Waiting) {
                        finding_.mechanism = Mechanism::Timeout;
                        account.headline =
                            serviceInText(scope_, shift->service) + " runs into a timeout";
                    }
                    return;
                }
    }

    std::string shareSentence() const {
        if (root_.costs || root_.of == Shift::Of::Failures || root_.of == Shift::Of::RouteTime ||
            showsOnlyInHop())
            return {};
        // Route by route, so that a new mix of requests adds nothing.
        double addedNs = 0;
        for (const auto route : routes_) {
            const auto requests = requestsBySide(scope_, latency_, {&route, 1}, split_);
            if (!requests[kBase].empty())
                addedNs += (meanOf(pointsOf(latency_, requests[kNext])) -
                            meanOf(pointsOf(latency_, requests[kBase]))) *
                           static_cast<double>(requests[kNext].size());
        }
        double explainedNs = 0;
        for (const auto* shift : incident_.shifts)
            if (shift->service == root_.service && !shift->costs &&
                shift->of != Shift::Of::Failures &&
                (matchers_.empty() || shift->route == kNone || shift->route == routes_[0]))
                explainedNs += shift->lostNs;
        if (addedNs <= 0)
            return {};
        const auto share = std::min(explainedNs / addedNs, 1.0);
        const auto percent = formatPercent(share);
        // A function's samples leave out the time in which it waited for a CPU, so spans measure
        // it.
        return fmt::format("{} for {} of the added time.",
                           incident_.profiles.cause ? "The slowed spans account" : "That accounts",
                           percent == "100%" ? "all" : percent);
    }

    void addCohort() {
        const auto& cohort = incident_.cohort;
        if (!cohort)
            return;
        const auto trait = query::toText(cohort->matcher);
        finding_.attribute = cohort->matcher.key;
        finding_.cause += fmt::format("{}{} {}", finding_.cause.empty() ? "" : ", ",
                                      cohort->isOfProcess ? "on" : "with", trait);
        if (cohort->becameCommon)
            say(finding_, fmt::format("The share of requests with {} rose from {} to {}{}.", trait,
                                      formatPercent(cohort->share[kBase]),
                                      formatPercent(cohort->share[kNext]),
                                      lowerCase(trait).find("cache") == std::string::npos
                                          ? ""
                                          : ": a cache's hit rate fell"));
        else
            say(finding_,
                fmt::format("Requests {} {} are {} of all, but hold {} of the {}.",
                            cohort->isOfProcess ? "on" : "with", trait,
                            formatPercent(cohort->share[kNext]), formatPercent(cohort->heldShare),
                            root_.of == Shift::Of::Failures ? "errors" : "slowdown"));
    }

    /// What else happened at that time: traffic, deploys, logs and metrics.
    void addCircumstances() {
        if (root_.fromTheStart)
            return;
        const auto [before, after] = requestRates(scope_, latency_, root_.service, split_);
        if (before > 0 && after >= kTrafficGrowth * before &&
            finding_.mechanism != Mechanism::Retries)
            say(finding_,
                fmt::format("The service's traffic rose too, from {} to {} requests a second.",
                            formatTimes(before), formatTimes(after)));
        say(finding_, deploySentence());
        auto logs = quotes_.logsOf(incident_.service, split_);
        for (const auto* shift : std::span(incident_.symptoms)
                                     .first(std::min(incident_.symptoms.size(), kMostSymptoms)))
            if (logs.empty() && shift->service != incident_.service)
                logs = quotes_.logsOf(shift->service, split_);
        say(finding_, quotes_.metricsOf(incident_.service, split_));
        say(finding_, logs);
    }

    std::string deploySentence() const {
        if (split_.deploy)
            return split_.ended() ? fmt::format("It ended with the next deploy, a rollback, at {}.",
                                                clockTime(split_.untilNs + 1))
                                  : "";
        const auto& deploys = scope_.services[incident_.service].service.deploys;
        for (const auto& deploy : deploys)
            if (incident_.site != Incident::Site::Host &&
                std::abs(deploy.timeNs - split_.sinceNs) <= kNearDeployNs)
                return fmt::format("{} went from {} to {} at {}.", deploy.service, deploy.from,
                                   deploy.to, clockTime(deploy.timeNs));
        return {};
    }

    void addSymptoms() {
        std::set<std::pair<Index, Index>> told{{matchers_.empty() ? kNone : routes_[0], kNone}};
        auto shifts = incident_.symptoms;
        shifts.insert(shifts.end(), incident_.shifts.begin() + 1, incident_.shifts.end());
        for (const auto* shift : shifts) {
            const bool fails = shift->of == Shift::Of::Failures;
            if (finding_.symptoms.size() == kMostSymptoms || (!fails && shift->route == kNone) ||
                !told.emplace(shift->route, fails ? shift->part : kNone).second)
                continue;
            const auto& service = scope_.nameOf(shift->service);
            if (fails) {
                const Figure rate{"", "%", 100 * meanOf(shift->step.sides[kBase]),
                                  100 * meanOf(shift->step.sides[kNext])};
                finding_.symptoms.push_back(
                    {service, latency_.parts[shift->part].operation,
                     fmt::format("Errors of {} in {} {}", partInText(latency_, shift->part),
                                 serviceInText(scope_, shift->service), movementOf(rate))});
                continue;
            }
            const auto latencies = latenciesOf({&shift->route, 1}, shift->step.split);
            if (!rose(latencies))
                continue;
            finding_.symptoms.push_back(
                {service, latency_.routes[shift->route].name,
                 fmt::format(
                     "{} {}{}", routeInText(measured_, shift->route),
                     movementOf({"", "ns", meanOf(latencies[kBase]), meanOf(latencies[kNext])}),
                     shift->mechanism == Mechanism::Retries ? ", with retries" : "")});
        }
    }

    /// Traces that show the incident as it typically is, and not at its worst.
    void addExamples() {
        auto points = root_.step.sides[root_.step.added < 0 ? kBase : kNext];
        const double cut = root_.of == Shift::Of::Failures ? 0 : affectedFrom(root_.step);
        std::erase_if(points, [&](const Point& point) { return point.value <= cut; });
        std::ranges::stable_sort(points, {}, &Point::value);
        for (const auto& point :
             std::span(points).subspan(root_.of == Shift::Of::Failures ? 0 : points.size() / 2))
            addExample(finding_, scope_, latency_.requests[point.request].span);
    }

    const Measurements& measured_;
    const Scope& scope_;
    const LatencyParts& latency_;
    const Quotes& quotes_;
    const Incident& incident_;
    const Shift& root_;
    Split split_;

    std::vector<Index> routes_;            ///< Those that the figures are of,
    std::vector<query::Matcher> matchers_; ///< what selects them within their service,
    PerSide<Points> requests_;             ///< and their requests.
    std::optional<Diff> diff_;
    Finding finding_;
};

} // namespace

Draft draftOf(const Measurements& measured, const Quotes& quotes, const Incident& incident) {
    const auto rank =
        incident.root().step.added < 0 ? Finding::Rank::Improvement : Finding::Rank::Change;
    return {rank, incident.weight, [&measured, &quotes, &incident, rank](const Comparer& compare) {
                return IncidentWriter(measured, quotes, incident).write(rank, compare);
            }};
}

} // namespace spanfire::analysis::diagnosis
