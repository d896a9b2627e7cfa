#include "model/analysis/compare/diff_text.h"
#include "model/analysis/explain/describe/mechanisms.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/samples/code_origin.h"

#include <algorithm>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// A function is new if it had no samples where this many were to be expected of it by now.
constexpr double kSamplesToBeNew = 10;
/// Added own time lies in one place if this share of it does.
constexpr double kOnePlaceShare = 0.7;
constexpr std::size_t kMostNeighboursInText = 4;

class ProcessTeller {
public:
    ProcessTeller(const Measurements& measured, const Incident& incident, double requests,
                  const Diff* diff, Finding& finding)
        : scope_(measured.scope), latency_(measured.latency), incident_(incident),
          root_(incident.root()), profiles_(incident.profiles), requests_(requests), diff_(diff),
          finding_(finding), service_(serviceInText(scope_, incident.service)) {}

    Account run() {
        if (root_.part != kNone && root_.mechanism == Mechanism::Unknown)
            finding_.operation = latency_.parts[root_.part].operation;
        else if (root_.route != kNone)
            finding_.operation = latency_.routes[root_.route].name;
        if (profiles_.cause && incident_.mechanism != Mechanism::Host &&
            incident_.mechanism != Mechanism::Stall)
            nameFunction();
        finding_.cause = function_.empty() ? slowedSpans() : function_;
        auto account = accountOfMechanism();
        if (const auto& other = profiles_.alsoComputing)
            account.evidence += fmt::format(
                "Besides that, {} adds {}. ", functionInText(scope_, other->function.frame),
                amount(*other->costs, other->function.gain.added(), false, " of CPU"));
        return account;
    }

private:
    Account accountOfMechanism() {
        switch (incident_.mechanism) {
        case Mechanism::Cpu:
        case Mechanism::EventLoop:
            return computing();
        case Mechanism::Gc:
        case Mechanism::Allocation:
            return allocating();
        case Mechanism::Waiting:
            return waiting();
        case Mechanism::Stall:
            return stalled();
        case Mechanism::Host:
            return slowHost();
        default:
            return unexplained();
        }
    }

    /// A diff looks further: it blames the caller of a helper that did not change for others.
    bool diffNamesOwnCode() const {
        if (!diff_ || !diff_->cause || incident_.mechanism != Mechanism::Cpu ||
            diff_->type.type != profiles_.cause->costs->type->type ||
            isAnonymous(diff_->cause->function))
            return false;
        const auto frame = scope_.data.frames().find(diff_->cause->label);
        // A caller further up, such as a handler, says less.
        return frame && finding_.path.size() > 1 &&
               diff_->cause->function == finding_.path.end()[-2] &&
               diff_->cause->spentIn == finding_.function && query::OwnCode(scope_.data)(*frame);
    }

    void nameFunction() {
        const auto& [costs, function, seenIn] = *profiles_.cause;
        blame(finding_, scope_, *profiles_.cause);
        added_ = function.gain.added();
        isNew_ = function.gain.expected == 0 && incident_.split().deploy && profiles_.cpu &&
                 function.gain.score() * function.gain.score() >= kSamplesToBeNew;
        if (diffNamesOwnCode()) {
            finding_.function = diff_->cause->function;
            finding_.functionLabel = diff_->cause->label;
            finding_.path = diff_->cause->path;
        }
        if (diff_ && diff_->cause && diff_->cause->label == finding_.functionLabel &&
            diff_->type.type == costs->type->type && diff_->basis == Basis::Request) {
            added_ = diff_->cause->change * requests_;
            isNew_ = diff_->cause->cost.base == 0 && incident_.split().deploy &&
                     added_ >= kSamplesToBeNew * costs->quantum;
            if (finding_.operation.empty())
                finding_.operation = diff_->cause->operation;
        }
        function_ = functionInText(finding_, scope_);
    }

    /// The spans whose own time grew: one name, or "6 operations".
    std::string slowedSpans() const {
        std::vector<std::string> names;
        for (const auto* shift : incident_.shifts)
            if (shift->part != kNone && shift->mechanism == Mechanism::Unknown &&
                std::ranges::count(names, latency_.parts[shift->part].operation) == 0 &&
                names.size() < 100)
                names.push_back(latency_.parts[shift->part].operation);
        return names.size() <= 1 ? operationInText() : listInText(names, 2);
    }

    /// "19.9 ms of CPU per request", or per second for what no request is charged with.
    std::string amount(const ProfileCosts& costs, double value, bool outsideRequests = false,
                       std::string_view what = {}) const {
        // A profile may cover more or less time than the spans do.
        const bool measured =
            profiles_.cpu && profiles_.cpu->costs == &costs && profiles_.cpu->seconds > 0;
        const double seconds =
            measured ? profiles_.cpu->seconds
                     : static_cast<double>(scope_.during(incident_.split()).lengthNs()) / kSecondNs;
        const auto text = [&](double share, std::string_view per) {
            return fmt::format("{}{}{}", formatValue(share, costs.type->type.unit), what, per);
        };
        if (costs.isSnapshot || (requests_ == 0 && seconds == 0))
            return text(value, "");
        outsideRequests |= scope_.lacksRequests && !costs.byService[root_.service].hasLinked();
        if (seconds > 0 && (outsideRequests || requests_ == 0))
            return text(value / seconds, " per second");
        return text(value / requests_, " per request");
    }

    /// Those in which the root's own time grew too.
    std::int64_t otherSlowedRoutes() const {
        std::set<Index> routes;
        for (const auto* shift : incident_.shifts)
            if (shift->of == Shift::Of::PartTime && shift->mechanism == Mechanism::Unknown &&
                shift->route != root_.route)
                routes.insert(shift->route);
        return std::ssize(routes);
    }

    /// The operation to blame, with its route where its name alone does not tell which.
    std::string operationInText() const {
        if (root_.part == kNone || root_.mechanism != Mechanism::Unknown)
            return finding_.operation;
        double sharedNs = 0;
        for (const auto* shift : incident_.shifts)
            sharedNs +=
                shift->of == Shift::Of::PartTime && shift->part == root_.part ? shift->lostNs : 0;
        return root_.lostNs >= kOnePlaceShare * sharedNs
                   ? partOfRouteInText(latency_, root_.part, root_.route)
                   : finding_.operation;
    }

    std::string ownTimeSentence() const {
        if (root_.of != Shift::Of::PartTime || root_.mechanism != Mechanism::Unknown)
            return {};
        const auto& [base, next] = root_.totals;
        const auto& name = latency_.parts[root_.part].operation;
        const auto others = otherSlowedRoutes();
        return fmt::format("The time in {} itself, outside its calls, {}{}{}. ", name,
                           movementOf({"", "ns", base.perRequest(base.criticalNs),
                                       next.perRequest(next.criticalNs)}),
                           name == latency_.routes[root_.route].name
                               ? ""
                               : " per " + latency_.routes[root_.route].name,
                           others == 0 ? "" : ", and it rose in " + countOf(others, "other route"));
    }

    std::string gcSentence() const {
        const auto& gc = profiles_.cpu->gc;
        return fmt::format("Garbage collection takes {}. ",
                           amount(*profiles_.cpu->costs, gc.added(), true, " more CPU"));
    }

    std::string allocatorSentence() const {
        const auto& [costs, function, seenIn] = *profiles_.allocator;
        return fmt::format("{} {} {}. ", functionInText(scope_, function.frame),
                           costs->isSnapshot ? "holds" : "allocates",
                           amount(*costs, function.gain.added(), false, " more"));
    }

    bool othersWait() const {
        return hasOneThread(scope_.services[incident_.service].language) &&
               incident_.lostNs >= 2 * profiles_.cause->addedNs() && incident_.shifts.size() > 2;
    }

    Account computing() {
        const auto& costs = profiles_.cause ? *profiles_.cause->costs : *root_.costs;
        const auto measure = costs.type->isCpu                  ? "CPU"
                             : costs.measures == CostKind::Wall ? "time"
                                                                : costs.type->type.name;
        Account account{fmt::format("{} uses more {}", service_, measure), ownTimeSentence()};
        if (!profiles_.cause)
            return account;
        const bool blocks = incident_.mechanism == Mechanism::EventLoop;
        const auto& gain = profiles_.cause->function.gain;
        const bool outside =
            profiles_.cpu && profiles_.cpu->total.linked > 0 && gain.linked < gain.observed / 2;
        if (!outside && !finding_.operation.empty() && finding_.operation != function_)
            finding_.cause += " in " + operationInText();
        account.evidence +=
            fmt::format("{}: {}{} adds {}{}. ",
                        profiles_.tentative ? "The likeliest cause, on few samples" : "The cause",
                        function_, isNew_ ? ", which is new," : "",
                        amount(costs, added_, outside, measure == "time" ? "" : " of " + measure),
                        outside ? ", in samples that are linked to no request" : "");
        if (blocks || othersWait())
            account.evidence +=
                fmt::format("While it runs, it blocks the {}, and other requests wait. ",
                            scope_.services[incident_.service].language == "nodejs"
                                ? "event loop"
                                : "interpreter lock or event loop");
        if (blocks)
            account.headline = service_ + (scope_.services[incident_.service].language == "nodejs"
                                               ? "'s event loop is blocked"
                                               : " is blocked by background work");
        account.evidence += (profiles_.gcGrew ? gcSentence() : "") +
                            (profiles_.allocator ? allocatorSentence() : "");
        account.nextStep =
            blocks
                ? fmt::format("move {} off the main thread, or cut it into short steps", function_)
                : fmt::format("open {} in the flame graph or the source", function_);
        return account;
    }

    Account allocating() {
        Account account{service_ + (root_.costs && root_.costs->isSnapshot
                                        ? " holds more memory"
                                        : " allocates more memory"),
                        ownTimeSentence()};
        if (incident_.mechanism == Mechanism::Gc) {
            account.headline = service_ + " spends more on garbage collection";
            account.evidence += gcSentence();
        }
        if (profiles_.allocator)
            account.evidence += allocatorSentence();
        else if (profiles_.cause && profiles_.cause->costs->type->nsPerUnit > 0)
            account.evidence +=
                fmt::format("{} adds {} with it, and is the likeliest to allocate more. ",
                            function_, amount(*profiles_.cause->costs, added_, false, " of CPU"));
        else if (profiles_.cause)
            account.evidence +=
                fmt::format("{} adds {}. ", function_, amount(*profiles_.cause->costs, added_));
        account.nextStep = function_.empty()
                               ? "record an allocation profile, which shows who allocates"
                               : fmt::format("see what {} allocates", function_);
        return account;
    }

    /// Where among a request's calls its added own time lies.
    std::string placeSentence() const {
        if (root_.of != Shift::Of::PartTime)
            return {};
        const auto added = [&](float ServedRequest::* field) {
            PerSide<double> means{};
            for (const auto side : kBothSides)
                for (const auto& point : root_.step.sides[side])
                    means[side] += latency_.requests[point.request].*field /
                                   static_cast<double>(root_.step.sides[side].size());
            return means[kNext] - means[kBase];
        };
        const double neededNs = kOnePlaceShare * added(&ServedRequest::ownNs);
        if (added(&ServedRequest::beforeCallsNs) >= neededNs)
            return "The added time is a gap before its first call. ";
        return added(&ServedRequest::afterCallsNs) >= neededNs
                   ? "The added time comes after its last call. "
                   : "";
    }

    std::string cpuSentence() const {
        if (!profiles_.cpu || profiles_.cpu->requests == 0)
            return {};
        const auto& cpu = *profiles_.cpu;
        const auto& unit = cpu.costs->type->type.unit;
        return fmt::format("{} per request went from {} to {}, which does not account for it. ",
                           measureName(*cpu.costs->type),
                           formatValue(cpu.total.expected / cpu.requests, unit),
                           formatValue(cpu.total.observed / cpu.requests, unit));
    }

    /// By the function that waits, and the runtime's function that it waits in.
    std::string awaited() const {
        const auto name = lowerCase(function_.empty() ? finding_.operation : function_);
        if (name.find("pool") != name.npos || name.find("connection") != name.npos)
            return " for a pool";
        return profiles_.lockHolder || name.find("mutex") != name.npos ? " for a lock" : "";
    }

    Account waiting() {
        Account account{
            fmt::format("{} waits{}", service_, awaited().empty() ? " more" : awaited()),
            ownTimeSentence() + placeSentence() + cpuSentence()};
        if (!profiles_.cause) {
            account.evidence +=
                "So it waits: for a lock, a connection pool, a sleep, untraced I/O or a CPU. ";
            account.nextStep = waitProfileAdvice();
            return account;
        }
        const auto& holder = profiles_.lockHolder;
        const bool onlyHolder = holder && holder->costs == profiles_.cause->costs;
        if (!onlyHolder)
            account.evidence +=
                fmt::format("It waits {} in {}. ",
                            amount(*profiles_.cause->costs, added_, false, " more"), function_);
        if (holder)
            account.evidence += fmt::format("The contended lock is held by {}. ",
                                            functionInText(scope_, holder->function.frame));
        account.nextStep = holder ? "shorten what is done under that lock"
                                  : fmt::format("find who holds what {} waits for", function_);
        return account;
    }

    std::string waitProfileAdvice() const {
        const auto& language = scope_.services[incident_.service].language;
        if (profiles_.hasWaitProfile)
            return "its block profile shows no such wait, so look for I/O, sleeps and a CPU limit";
        return fmt::format("record {} of {}, which shows where it waits",
                           language == "go" ? "a block and a mutex profile"
                                            : "a wall-clock or lock profile",
                           service_);
    }

    Account stalled() {
        finding_.cause = "all that it does is late";
        return {
            service_ + " stalls",
            ownTimeSentence() + "Its calls take longer too, though those who answer them do not" +
                (root_.mechanism == Mechanism::Unknown
                     ? ""
                     : fmt::format(" (the slowest {})",
                                   movementOf({"", "ns", meanOf(root_.step.sides[kBase]),
                                               meanOf(root_.step.sides[kNext])}))) +
                ". So the process is starved of CPU, throttled or paused, or its network is slow. ",
            fmt::format("check {}'s CPU use and limit, and what shares its host", service_)};
    }

    Account slowHost() {
        std::vector<std::string> growths;
        growths.reserve(incident_.neighbours.size());
        for (const auto& [service, growth] : incident_.neighbours)
            growths.push_back(fmt::format("{:.1f}× in {}", growth, serviceInText(scope_, service)));
        const bool named = !incident_.host.value.empty();
        finding_.attribute = named ? incident_.host.key : "";
        finding_.cause = fmt::format("{} services slowed alike", growths.size());
        return {named ? fmt::format("Host {} is slow", incident_.host.value)
                      : "A shared host is slow",
                fmt::format(
                    "The time that services spend in their own code grew alike: {}. That points "
                    "to the host that they {}, and not to the code or a deploy of any one. ",
                    listInText(growths, kMostNeighboursInText), named ? "share" : "may share"),
                "check that host's load, and what else runs on it"};
    }

    Account unexplained() {
        if (root_.of == Shift::Of::RouteTime)
            return {service_ + " is slower", "No one span or call holds the added time. ",
                    "compare a slow trace with an earlier one"};
        if (profiles_.cpu)
            return {
                service_ + " is slower",
                ownTimeSentence() +
                    "Its CPU time grew with it, but in no one function, as on a slower machine. ",
                "check the host's load"};
        return {
            service_ + " is slower in its own code",
            ownTimeSentence() + placeSentence() +
                "No profile covers both times, so it may compute, or wait for a lock or a pool. ",
            fmt::format("record a CPU and a wall-clock profile of {}", service_)};
    }

    const Scope& scope_;
    const LatencyParts& latency_;
    const Incident& incident_;
    const Shift& root_;
    const ProfileEvidence& profiles_;
    double requests_;
    const Diff* diff_;
    Finding& finding_;
    std::string service_;
    std::string function_; ///< As the text names it; empty if there is none.
    double added_ = 0;     ///< By that function, in all.
    bool isNew_ = false;
};

} // namespace

Account accountOfProcess(const Measurements& measured, const Incident& incident, double requests,
                         const Diff* diff, Finding& finding) {
    return ProcessTeller(measured, incident, requests, diff, finding).run();
}

Account accountOfLeak(const Measurements& measured, const Incident& incident, Finding& finding) {
    const auto& root = incident.root();
    if (root.function.node != 0)
        blame(finding, measured.scope, {root.costs, root.function});
    finding.cause = functionInText(finding, measured.scope);
    const auto holder = finding.cause.empty() ? "library code" : finding.cause;
    return {serviceInText(measured.scope, incident.service) + " leaks memory",
            fmt::format(
                "What {} allocated keeps growing, by {} a second, from {} to {} over {}. ", holder,
                formatBytes(root.bytesPerSecond), formatBytes(root.function.gain.expected),
                formatBytes(root.function.gain.observed),
                countOf(static_cast<std::int64_t>(root.readings.size() - root.firstLeaking + 1),
                        "heap profile")),
            fmt::format("find what keeps a reference to what {} allocates", holder)};
}

} // namespace spanfire::analysis::diagnosis
