#include "model/analysis/explain/detect/incidents.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

using Site = Incident::Site;

/// Memory costs no request any time yet. It ranks as if it cost this share of their time.
constexpr double kMemoryWeight = 0.1;
/// A process that is paused notices all answers late. Another peer shares a call's delay if its
/// calls grew by this factor, and by this share of the delay.
constexpr double kStalledGrowth = 1.3;
constexpr double kStalledShare = 0.2;
constexpr double kLeastPeerCalls = 3;
/// A steady delay raises the lower quartile by this share of what it raises the upper.
constexpr double kSteadyShare = 0.6;
/// So many other services of a host are enough to tell whether it slowed down.
constexpr std::size_t kMostNeighbours = 8;
constexpr double kLeastHostGrowth = 1.25;

/// A cost is placed in time no better than a profile is long, which is a minute at most.
constexpr std::int64_t kLongestProfileNs = 60 * kSecondNs;

/// The time of one call to a peer, outside any server span, on each side of a split.
using PeerTimes = std::map<Index, PerSide<double>>;

PeerTimes peerTimesOf(const Measurements& measured, Index service, const Split& split) {
    const auto& latency = measured.latency;
    const auto requests = requestsBySide(measured.scope, latency, latency.routesOf[service], split);
    std::map<Index, PerSide<PartTotals>> byPeer;
    for (const auto side : kBothSides)
        for (const auto request : requests[side])
            for (const auto& time : latency.timesOf(latency.requests[request]))
                if (latency.parts[time.part].isCall())
                    byPeer[latency.parts[time.part].peer][side].add(time);
    PeerTimes times;
    for (const auto& [peer, totals] : byPeer)
        if (std::min(totals[kBase].count, totals[kNext].count) >= kLeastPeerCalls)
            times[peer] = {totals[kBase].outsideNs / totals[kBase].count,
                           totals[kNext].outsideNs / totals[kNext].count};
    return times;
}

class ShiftGrouper {
public:
    explicit ShiftGrouper(const Measurements& measured)
        : measured_(measured), scope_(measured.scope), latency_(measured.latency) {
        for (const auto& process : scope_.processes)
            if (process.service != kNone && !latency_.routesOf[process.service].empty())
                servicesOn_[process.host.value].insert(process.service);
    }

    std::vector<Incident> run(std::span<const Shift> shifts) && {
        std::vector<const Shift*> ordered;
        for (const auto& shift : shifts)
            ordered.push_back(&shift);
        // A service's own shifts come first, since they tell whether its calls only seem slow.
        std::ranges::stable_sort(ordered, {}, [&](const Shift* shift) {
            return std::pair(!isOwn(*shift), -shift->lostNs);
        });
        for (const auto* shift : ordered)
            place(*shift);
        std::vector<Incident> waits;
        for (auto& incident : incidents_) {
            complete(incident);
            if (auto wait = takeSeparateWait(incident))
                waits.push_back(std::move(*wait));
        }
        std::ranges::move(waits, std::back_inserter(incidents_));
        return std::move(incidents_);
    }

private:
    struct Key {
        Site site;
        Index service;
        Index detail = kNone;     ///< A part or a peer.
        bool isOtherKind = false; ///< A queue and not a network; a route and not a part.

        auto operator<=>(const Key&) const = default;
    };

    bool isOwn(const Shift& shift) const { return shift.mechanism == Mechanism::Unknown; }

    Key keyOf(const Shift& shift) {
        if (isOwn(shift))
            return {Site::Process, shift.service};
        switch (shift.mechanism) {
        case Mechanism::Leak:
            return {Site::Memory, shift.service};
        case Mechanism::Queue:
            return {Site::Way, shift.service, kNone, true};
        case Mechanism::Network:
            return isStall(shift) ? Key{Site::Process, shift.service}
                                  : Key{Site::Way, latency_.hops[shift.hop].callee};
        case Mechanism::SerialCalls:
            return {Site::Calling, shift.service, shift.route, true};
        case Mechanism::Errors:
        case Mechanism::SlowCall:
            return peerKeyOf(shift);
        default:
            return {Site::Calling, shift.service, shift.part};
        }
    }

    Key peerKeyOf(const Shift& shift) {
        const auto& part = latency_.parts[shift.part];
        if (!part.isCall() || shift.step.added < 0)
            return {Site::Failing, shift.service, shift.step.added < 0 ? shift.part : kNone};
        if (shift.of == Shift::Of::PartTime && part.calleeRoute == kNone && isStall(shift))
            return {Site::Process, shift.service};
        // A database that slows all its callers is one incident.
        const bool traced = latency_.peers[part.peer].service != kNone;
        return {Site::Peer, traced ? shift.service : kNone, part.peer};
    }

    Incident* find(const Key& key, const Split& split) {
        for (const auto at : byKey_[key])
            if (scope_.coincide(incidents_[at].split(), split))
                return &incidents_[at];
        return nullptr;
    }

    /// A cost that rose long before or after a slowdown did not cause it.
    static bool mayJoin(const Incident& incident, const Shift& shift) {
        return (incident.root().of == Shift::Of::Cost) == (shift.of == Shift::Of::Cost) ||
               std::abs(incident.split().sinceNs - shift.step.split.sinceNs) <= kLongestProfileNs;
    }

    void place(const Shift& shift) {
        const auto key = keyOf(shift);
        for (const auto at : byKey_[key])
            if (scope_.coincide(incidents_[at].split(), shift.step.split) &&
                mayJoin(incidents_[at], shift)) {
                incidents_[at].shifts.push_back(&shift);
                return;
            }
        byKey_[key].push_back(incidents_.size());
        incidents_.push_back({.site = key.site,
                              .service = key.service == kNone ? shift.service : key.service,
                              .shifts = {&shift}});
    }

    const PeerTimes& peerTimes(const Shift& shift) {
        auto& known = peerTimes_[shift.service];
        for (const auto& [split, times] : known)
            if (scope_.coincide(split, shift.step.split))
                return times;
        return known
            .emplace_back(shift.step.split, peerTimesOf(measured_, shift.service, shift.step.split))
            .second;
    }

    /// Whether the caller, and not its peer, is why these calls take longer.
    bool isStall(const Shift& shift) {
        const bool isHop = shift.of == Shift::Of::HopTime;
        const double delayNs =
            isHop ? shift.step.added / static_cast<double>(shift.step.sides[kNext].size())
                  : shift.totals[kNext].eachNs() - shift.totals[kBase].eachNs();
        const bool steady = isSteady(shift.step);
        int others = 0;
        int sharing = 0;
        for (const auto& [peer, timeNs] : peerTimes(shift)) {
            if (isHop ? latency_.peers[peer].service == latency_.hops[shift.hop].callee
                      : peer == latency_.parts[shift.part].peer)
                continue;
            const double addedNs = timeNs[kNext] - timeNs[kBase];
            // Two steady delays of different lengths are two faults.
            const bool alike = steady ? addedNs >= delayNs / 2 && addedNs <= 2 * delayNs
                                      : addedNs >= kStalledShare * delayNs;
            sharing += alike && timeNs[kNext] >= std::min(kStalledGrowth * timeNs[kBase],
                                                          timeNs[kBase] + delayNs / 2)
                           ? 1
                           : 0;
            if (++others == kMostNeighbours)
                break;
        }
        if (2 * sharing > others)
            return true;
        const auto* own = find({Site::Process, shift.service}, shift.step.split);
        return own && !steady && 2 * sharing >= others &&
               own->root().lostNs >= kStalledShare * shift.lostNs;
    }

    /// Code that costs more since a deploy may slow requests only in spells, when the CPU runs out.
    static bool leadsAtDeploy(const Incident& incident, const Shift& cost) {
        return cost.step.split.deploy && cost.lostNs > 0 &&
               std::ranges::none_of(incident.shifts, [](const Shift* shift) {
                   return shift->of != Shift::Of::Cost && !shift->step.split.ended();
               });
    }

    /// The lower, the better a shift serves as its incident's root.
    int depthOf(const Incident& incident, const Shift& shift) const {
        if (incident.site == Site::Process && shift.of == Shift::Of::Cost)
            return leadsAtDeploy(incident, shift) ? -1 : 2;
        if (incident.site == Site::Process)
            return !isOwn(shift) ? 2 : shift.of == Shift::Of::RouteTime ? 1 : 0;
        if (shift.of == Shift::Of::Failures)
            return 1;
        // Those who wait for a connection wait for the slow calls that hold them all.
        return shift.part != kNone && namesAWait(latency_.parts[shift.part].operation) ? 2 : 0;
    }

    /// Costlier code in one route and a wait in another may begin together, as at a deploy.
    std::optional<Incident> takeSeparateWait(Incident& incident) {
        Incident rest{.site = incident.site, .service = incident.service};
        auto wait = rest;
        for (const auto* shift : incident.shifts)
            (isSeparateWait(measured_, incident.profiles, *shift) && isSteady(shift->step) ? wait
                                                                                           : rest)
                .shifts.push_back(shift);
        if (wait.shifts.empty() || rest.shifts.empty())
            return std::nullopt;
        incident = std::move(rest);
        complete(incident);
        measure(wait);
        wait.mechanism = Mechanism::Waiting;
        return wait;
    }

    void complete(Incident& incident) {
        measure(incident);
        if (incident.site == Site::Process)
            diagnose(incident);
    }

    /// Chooses the root, and finds the lost time and the cohort.
    void measure(Incident& incident) {
        double costNs = 0;
        double failedWeight = 0;
        for (const auto* shift : incident.shifts) {
            if (shift->of == Shift::Of::Failures)
                failedWeight += weightOfFailures(*shift);
            else
                (shift->of == Shift::Of::Cost ? costNs : incident.lostNs) += shift->lostNs;
        }
        incident.lostNs = std::max(incident.lostNs, costNs);
        const bool failuresLead = failedWeight > 2 * incident.lostNs;
        auto ordered = incident.shifts;
        std::ranges::stable_sort(ordered, {}, [&](const Shift* shift) {
            const bool leads = failuresLead && shift->of == Shift::Of::Failures;
            return std::pair(leads ? -1 : depthOf(incident, *shift), -shift->lostNs);
        });
        incident.shifts = std::move(ordered);
        const auto& root = incident.root();
        incident.weight = incident.lostNs + failedWeight;
        if (root.of == Shift::Of::Failures)
            incident.lostNs = std::max(incident.lostNs, root.lostNs);
        if (root.costs && incident.weight == 0)
            incident.weight = kMemoryWeight * requestTimeNs(incident.service, incident.split());
        incident.mechanism = root.mechanism;
        if (incident.site == Site::Peer)
            incident.service = root.service;
        if (root.step.added > 0 && root.of != Shift::Of::Overlap)
            incident.cohort = cohortOf(measured_, incident.shifts);
    }

    /// A failure that the request survives costs only its time.
    double weightOfFailures(const Shift& shift) const {
        double failures = 0;
        double fatal = 0;
        for (const auto& point : shift.step.sides[kNext]) {
            failures += point.value;
            fatal += point.value > 0 && latency_.requests[point.request].failed ? 1 : 0;
        }
        return shift.lostNs +
               kFailureNs * std::max(shift.step.added, 0.0) * fatal / std::max(failures, 1.0);
    }

    double requestTimeNs(Index service, const Split& split) const {
        const auto requests = requestsBySide(scope_, latency_, latency_.routesOf[service], split);
        double sumNs = 0;
        for (const auto request : requests[kNext])
            sumNs += latency_.requests[request].durationNs;
        return sumNs;
    }

    void diagnose(Incident& incident) const {
        incident.profiles = readProfiles(measured_, incident.service, incident.shifts);
        incident.mechanism = incident.profiles.mechanism;
        if (const auto& cause = incident.profiles.cause; cause && cause->seenIn)
            std::iter_swap(incident.shifts.begin(),
                           std::ranges::find(incident.shifts, cause->seenIn));
        if (incident.profiles.conclusive() || blameHost(incident))
            return;
        double stalledNs = 0;
        for (const auto* shift : incident.shifts)
            stalledNs += isOwn(*shift) ? 0 : shift->lostNs;
        const auto& root = incident.root();
        if (stalledNs >= kStalledShare * incident.lostNs)
            incident.mechanism = Mechanism::Stall;
        else if (incident.mechanism == Mechanism::Unknown && root.part != kNone &&
                 (incident.profiles.cpu || namesAWait(latency_.parts[root.part].operation)) &&
                 !cpuGrewAlike(incident))
            incident.mechanism = Mechanism::Waiting;
    }

    static bool cpuGrewAlike(const Incident& incident) {
        const auto& cpu = incident.profiles.cpu;
        return cpu && cpu->total.added() * cpu->costs->type->nsPerUnit >= incident.lostNs / 2;
    }

    /// The one on which the points after the step add up to the most.
    const query::Matcher& slowestHost(const Step& step) const {
        std::map<data::ResourceId, double> sums;
        for (const auto& point : step.sides[kNext])
            sums[latency_.requests[point.request].resource] += point.value;
        const auto slowest =
            std::ranges::max_element(sums, {}, [](auto& each) { return each.second; });
        return scope_.processOf(slowest->first).host;
    }

    /// Unrelated services have no reason to slow down alike but their machine.
    bool blameHost(Incident& incident) const {
        const auto& step = incident.root().step;
        if (step.sides[kNext].empty())
            return false;
        const auto& host = slowestHost(step);
        const auto growthOf = [&](Index service) {
            return ownTimeGrowth(measured_, latency_.routesOf[service], step.split, &host.value);
        };
        const auto own = growthOf(incident.service);
        if (!own)
            return false;
        std::vector<std::pair<Index, double>> alike{{incident.service, *own}};
        std::size_t others = 0;
        std::size_t tried = 0;
        for (const auto service : servicesOn_.at(host.value)) {
            if (++tried > kMostNeighbours)
                break;
            const auto growth = service == incident.service ? std::nullopt : growthOf(service);
            others += growth ? 1 : 0;
            if (growth && *growth >= std::max(kLeastHostGrowth, std::sqrt(*own)) &&
                *growth <= *own * *own)
                alike.emplace_back(service, *growth);
        }
        if (2 * (alike.size() - 1) <= others)
            return false;
        incident.site = Site::Host;
        incident.mechanism = Mechanism::Host;
        incident.host = host;
        incident.neighbours = std::move(alike);
        return true;
    }

    const Measurements& measured_;
    const Scope& scope_;
    const LatencyParts& latency_;
    std::map<std::string, std::set<Index>> servicesOn_; ///< By host.
    std::map<Index, std::vector<std::pair<Split, PeerTimes>>> peerTimes_;
    std::map<Key, std::vector<std::size_t>> byKey_;
    std::vector<Incident> incidents_;
};

} // namespace

std::vector<Incident> groupShifts(const Measurements& measured, std::span<const Shift> shifts) {
    return ShiftGrouper(measured).run(shifts);
}

bool isSteady(const Step& step) {
    const auto rise = [&](double share) {
        return quantileOf(step.sides[kNext], share) - quantileOf(step.sides[kBase], share);
    };
    const double meanRise = meanOf(step.sides[kNext]) - meanOf(step.sides[kBase]);
    return rise(0.25) > 0 && rise(0.25) >= kSteadyShare * std::max(rise(0.75), meanRise);
}

bool namesAWait(std::string_view name) {
    static const RE2 kWaits(
        R"((?i)pool|acquire|get_?connection|semaphore|mutex|(\b|_)lock|\bconnect\b)", RE2::Latin1);
    return RE2::PartialMatch({name.data(), name.size()}, kWaits);
}

} // namespace spanfire::analysis::diagnosis
