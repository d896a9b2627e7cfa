#include "model/analysis/explain/detect/incidents.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// A cause is looked for among this many of a service's weightiest incidents.
constexpr std::size_t kMostCandidates = 16;
/// What happened in a callee explains its caller's wait if it is this share of it.
constexpr double kCalleeShare = 0.2;
/// A queue multiplies the time that is added at its head, so there far less will do.
constexpr double kQueueShare = 0.05;
/// Each added call also costs its caller some time of its own, up to about this.
constexpr double kCallOverheadNs = 3 * kMillisecondNs;
/// Calls that fail more rarely than this fail as they always did, if only because there are more.
constexpr double kRareFailureShare = 0.05;
/// A vague incident follows from one that is this many times as large.
constexpr double kOvershadowing = 3;
/// Congestion follows even from a clear incident of this share of its size, since added work slows
/// all that shares a machine with it. A vague incident that stays ranks at this share of its
/// weight.
constexpr double kCongestionShare = 0.1;
constexpr double kVagueWeight = 0.2;
/// A slowdown that begins this near the start of a process and ends this soon is its warm-up.
constexpr std::int64_t kWarmUpSlackNs = 3 * kSecondNs;
constexpr std::int64_t kLongestWarmUpNs = 120 * kSecondNs;

class RootFinder {
public:
    RootFinder(const Measurements& measured, std::vector<Incident> incidents)
        : measured_(measured), scope_(measured.scope), latency_(measured.latency),
          incidents_(std::move(incidents)), causes_(incidents_.size()) {
        std::ranges::stable_sort(incidents_, std::greater{}, &Incident::weight);
        std::iota(causes_.begin(), causes_.end(), 0);
        for (std::size_t at = 0; at < incidents_.size(); ++at) {
            list(incidents_[at].service, at);
            for (const auto* shift : incidents_[at].shifts)
                list(shift->service, at);
        }
        for (const auto& activity : scope_.activities)
            if (!activity.spanTime.empty())
                starts_.emplace(scope_.processOf(activity.resource).service,
                                activity.spanTime.firstNs);
    }

    std::vector<Incident> run() && {
        for (std::size_t at = 0; at < incidents_.size(); ++at)
            causes_[at] = causeOf(at).value_or(at);
        for (std::size_t at = 0; at < incidents_.size(); ++at)
            if (causes_[at] == at && (isVague(incidents_[at]) || incidents_[at].site == Site::Host))
                causes_[at] = overshadowing(at).value_or(at);
        for (std::size_t at = 0; at < incidents_.size(); ++at)
            if (const auto root = rootOf(at); root != at)
                absorb(incidents_[root], incidents_[at]);
        std::vector<Incident> roots;
        for (std::size_t at = 0; at < incidents_.size(); ++at)
            if (causes_[at] == at && !isNoise(measured_, incidents_[at]) &&
                !isWarmUp(incidents_[at]))
                roots.push_back(std::move(incidents_[at]));
        for (auto& root : roots) {
            std::ranges::stable_sort(root.symptoms, std::greater{}, &Shift::lostNs);
            root.weight *= isVague(root) ? kVagueWeight : 1;
        }
        std::ranges::stable_sort(roots, std::greater{}, &Incident::weight);
        return roots;
    }

private:
    using Site = Incident::Site;
    using Found = std::optional<std::size_t>;

    void list(Index service, std::size_t at) {
        auto& listed = byService_[service];
        if (listed.size() < kMostCandidates && (listed.empty() || listed.back() != at))
            listed.push_back(at);
    }

    std::size_t rootOf(std::size_t at) {
        while (causes_[at] != at)
            at = causes_[at] = causes_[causes_[at]];
        return at;
    }

    bool mayCause(std::size_t other, std::size_t at) {
        return rootOf(other) != at && incidents_[other].root().step.added >= 0 &&
               scope_.coincide(incidents_[other].split(), incidents_[at].split());
    }

    /// The weightiest incident of the same time in this service that fits.
    Found among(Index service, std::size_t at, const auto& fits) {
        for (const auto other : byService_[service])
            if (mayCause(other, at) && fits(incidents_[other]))
                return other;
        return std::nullopt;
    }

    Found causeOf(std::size_t at) {
        switch (incidents_[at].site) {
        case Site::Peer:
            return causeInPeer(at);
        case Site::Way:
            return causeOfQueue(at);
        case Site::Calling:
            return incidents_[at].mechanism == Mechanism::Retries ? causeOfRetries(at)
                                                                  : largerLoop(at);
        case Site::Failing:
            return causeOfFailures(at);
        case Site::Process:
            return causeInProcess(at);
        case Site::Host:
            return sameHost(at);
        case Site::Memory:
            break;
        }
        return std::nullopt;
    }

    /// Seventeen times the calls fail seventeen times as many requests.
    Found loopBehindFailures(std::size_t at) {
        return among(incidents_[at].service, at, [&](const Incident& other) {
            const auto& [base, next] = other.root().totals;
            return other.mechanism == Mechanism::RepeatedCalls &&
                   other.root().part == incidents_[at].root().part &&
                   next.failures / next.count <=
                       std::max(kRareFailureShare, base.failures / std::max(base.count, 1.0));
        });
    }

    Found causeInPeer(std::size_t at) {
        const auto& incident = incidents_[at];
        const auto& root = incident.root();
        const auto callee = latency_.peerOf(root.part).service;
        const bool fails = root.of == Shift::Of::Failures;
        if (const auto loop = fails ? loopBehindFailures(at) : std::nullopt)
            return loop;
        // A stalled caller gives up on answers that it notices too late.
        const auto stalled = among(incident.service, at, [&](const Incident& other) {
            return fails && other.site == Site::Process &&
                   std::ranges::count(other.shifts, root.part, &Shift::part) != 0;
        });
        if (stalled || callee == kNone)
            return stalled;
        const auto inCallee = among(callee, at, [&](const Incident& other) {
            return fails || other.weight >= kCalleeShare * incident.lostNs;
        });
        // The way to the callee may have been put down to the caller's own stall.
        const auto onTheWay = among(incident.service, at, [&](const Incident& other) {
            return std::ranges::any_of(other.shifts, [&](const Shift* shift) {
                return shift->hop != kNone && latency_.hops[shift->hop].callee == callee &&
                       shift->lostNs >= kCalleeShare * incident.lostNs;
            });
        });
        if (inCallee || onTheWay)
            return inCallee ? inCallee : onTheWay;
        // A callee that several small things slow is still not the caller's fault.
        return among(callee, at, [&](const Incident& other) {
            return other.weight >= kQueueShare * incident.lostNs;
        });
    }

    /// Requests queue before a handler when it takes longer.
    Found causeOfQueue(std::size_t at) {
        const auto& incident = incidents_[at];
        const bool steady = isSteady(incident.root().step);
        return among(incident.service, at, [&](const Incident& other) {
            if (other.site == Site::Way || other.site == Site::Memory ||
                other.site == Site::Failing)
                return false;
            if ((steady || other.root().of == Shift::Of::RouteTime) && isVague(other))
                return other.weight >= incident.weight;
            return incident.mechanism == Mechanism::Queue ||
                   other.weight >= kQueueShare * incident.weight ||
                   other.mechanism == Mechanism::EventLoop;
        });
    }

    Found causeOfRetries(std::size_t at) {
        const auto& tree = scope_.data.spans();
        const auto& incident = incidents_[at];
        const auto hasFailures = [](const Incident& other) {
            return std::ranges::count(other.shifts, Shift::Of::Failures, &Shift::of) != 0;
        };
        const auto& points = incident.root().step.sides[kNext];
        const auto worst = std::ranges::max(points, {}, &Point::value).span;
        const auto below = tree.subtree(worst);
        for (auto left = below.size(); left > 0; --left)
            if (const auto span = below[left - 1];
                tree[span].status == data::StatusCode::Error || span == worst)
                if (const auto found = among(scope_.serviceOf(span), at, hasFailures))
                    return found;
        // The slowest request may be one that did not fail.
        const auto callee = latency_.peerOf(incident.root().part).service;
        const auto inCallee = callee == kNone ? std::nullopt : among(callee, at, hasFailures);
        return inCallee ? inCallee : largerLoop(at);
    }

    static bool shareARoute(const Incident& a, const Incident& b) {
        return std::ranges::count(b.shifts, a.root().route, &Shift::route) != 0;
    }

    /// A loop or a cache miss often makes several calls, and gets a connection for each.
    Found largerLoop(std::size_t at) {
        const auto& incident = incidents_[at];
        const auto rankOf = [&](const Incident& each) {
            const auto part = each.root().part;
            return std::tuple(part != kNone,
                              part != kNone && latency_.parts[part].isCall() &&
                                  !namesAWait(latency_.parts[part].operation),
                              each.weight);
        };

        return among(incident.service, at, [&](const Incident& other) {
            // Calls that a failing or slow peer no longer answers look like new ones.
            if (other.site == Site::Peer && incident.mechanism == Mechanism::ExtraCalls)
                return std::ranges::count(other.shifts, incident.root().part, &Shift::part) != 0;
            return other.site == Site::Calling && shareARoute(incident, other) &&
                   rankOf(other) > rankOf(incident);
        });
    }

    /// Requests that fail only after a long time ran out of it.
    Found causeOfFailures(std::size_t at) {
        const auto& step = incidents_[at].root().step;
        auto failed = step.sides[kNext];
        std::erase_if(failed, [](const Point& point) { return point.value == 0; });
        if (step.added < 0 || quantileOf(failed, 0.5, &Point::wholeNs) <
                                  2 * quantileOf(step.sides[kBase], 0.9, &Point::wholeNs))
            return std::nullopt;
        return among(incidents_[at].service, at, [](const Incident& other) {
            return other.site != Site::Way && other.site != Site::Memory;
        });
    }

    Found causeInProcess(std::size_t at) {
        const auto& incident = incidents_[at];
        const auto& cause = incident.profiles.cause;
        const bool ofMemory =
            incident.mechanism == Mechanism::Gc || incident.mechanism == Mechanism::Allocation;
        const bool onlyCalls = incident.root().mechanism != Mechanism::Unknown;
        return among(incident.service, at, [&](const Incident& other) {
            switch (other.site) {
            case Site::Memory:
                return ofMemory || (cause && cause->function.frame == other.root().function.frame);
            case Site::Calling:
                return isOverheadOf(incident, other);
            case Site::Way: // A delay on a pod's network holds up its own calls too.
                return onlyCalls && other.service == incident.service &&
                       isSteady(other.root().step);
            case Site::Peer: // Slow calls keep the connections that others then wait for.
                return waitsForAPool(incident) && latency_.peerOf(other.root().part).isStore &&
                       other.weight >= kQueueShare * incident.weight;
            default:
                return false;
            }
        });
    }

    bool waitsForAPool(const Incident& incident) const {
        const auto& cause = incident.profiles.cause;
        if (incident.mechanism != Mechanism::Waiting || incident.profiles.lockHolder)
            return false;
        return cause ? namesAWait(scope_.data.frames().name(cause->function.frame))
                     : !isSteady(incident.root().step);
    }

    static bool isOverheadOf(const Incident& process, const Incident& calling) {
        if (process.root().route != kNone && !shareARoute(process, calling))
            return false;
        double addedCalls = 0;
        for (const auto* shift : calling.shifts) {
            const auto& [base, next] = shift->totals;
            addedCalls += next.count - base.perRequest(base.count) * next.requests;
        }
        // A retry also pauses before each attempt.
        return (calling.mechanism == Mechanism::Retries && !process.profiles.conclusive()) ||
               process.lostNs <=
                   std::max(addedCalls * kCallOverheadNs, addedCalls > 0 ? calling.lostNs / 2 : 0);
    }

    Found sameHost(std::size_t at) {
        auto& known = byHost_[incidents_[at].host.value];
        for (const auto other : known)
            if (mayCause(other, at))
                return other;
        known.push_back(at);
        return std::nullopt;
    }

    bool isVague(const Incident& incident) const { return diagnosis::isVague(scope_, incident); }

    static bool isCongestion(const Incident& incident) {
        return incident.mechanism == Mechanism::Stall || incident.mechanism == Mechanism::Host ||
               incident.root().of == Shift::Of::RouteTime ||
               (incident.site == Site::Way && !isSteady(incident.root().step));
    }

    Found overshadowing(std::size_t at) {
        const auto& incident = incidents_[at];
        for (std::size_t other = 0; other < std::min(incidents_.size(), kMostCandidates); ++other) {
            const auto& cause = incidents_[rootOf(other)];
            const bool clearer = isCongestion(incident) && !isVague(cause) &&
                                 cause.site != Site::Host && cause.site != Site::Memory;
            const double needed = (clearer ? kCongestionShare : kOvershadowing) * incident.lostNs;
            if (mayCause(other, at) && incidents_[other].lostNs >= needed &&
                areNear(incident, incidents_[other]))
                return other;
        }
        return std::nullopt;
    }

    /// Whether the two share a host, or some trace.
    bool areNear(const Incident& a, const Incident& b) const {
        std::set<std::string_view> hosts;
        std::set<TraceId> traces;
        const auto& tree = scope_.data.spans();
        for (const auto& point : a.root().step.sides[kNext]) {
            hosts.insert(scope_.processOf(point.resource).host.value);
            traces.insert(tree[latency_.requests[point.request].span].trace);
        }
        const auto& points = b.root().step.sides[kNext];
        const auto some = std::span(points).last(std::min<std::size_t>(points.size(), 256));
        return a.service == b.service || std::ranges::any_of(some, [&](const Point& point) {
                   return hosts.contains(scope_.processOf(point.resource).host.value) ||
                          traces.contains(tree[latency_.requests[point.request].span].trace);
               });
    }

    static void absorb(Incident& root, const Incident& symptom) {
        root.symptoms.insert(root.symptoms.end(), symptom.shifts.begin(), symptom.shifts.end());
        // A pod that is paused shows most clearly in the calls that wait before it.
        if (!root.cohort && symptom.site == Site::Way && symptom.service == root.service &&
            symptom.cohort && symptom.cohort->isOfProcess)
            root.cohort = symptom.cohort;
        // A caller's wait is the same time again, so the largest stands for them all.
        root.weight = std::max(root.weight, symptom.weight);
    }

    bool isWarmUp(const Incident& incident) const {
        const auto& split = incident.split();
        if (!split.ended() || split.deploy || incident.root().of == Shift::Of::Failures ||
            split.untilNs - split.sinceNs > kLongestWarmUpNs)
            return false;
        const auto startedThen = [&](Index service) {
            const auto start = starts_.lower_bound({service, split.sinceNs - kWarmUpSlackNs});
            return start != starts_.end() && start->first == service &&
                   start->second <= std::midpoint(split.sinceNs, split.untilNs) &&
                   start->second > scope_.time.firstNs + kWarmUpSlackNs;
        };
        return startedThen(incident.service) ||
               (incident.site == Site::Peer &&
                latency_.peerOf(incident.root().part).service != kNone &&
                startedThen(latency_.peerOf(incident.root().part).service));
    }

    const Measurements& measured_;
    const Scope& scope_;
    const LatencyParts& latency_;
    std::vector<Incident> incidents_; ///< The weightiest first.
    std::vector<std::size_t> causes_; ///< By incident; its own position for a root.
    std::map<Index, std::vector<std::size_t>> byService_;
    std::map<std::string, std::vector<std::size_t>> byHost_;
    std::set<std::pair<Index, std::int64_t>> starts_; ///< Of each service's processes.
};

} // namespace

std::vector<Incident> keepRoots(const Measurements& measured, std::vector<Incident> incidents) {
    return RootFinder(measured, std::move(incidents)).run();
}

} // namespace spanfire::analysis::diagnosis
