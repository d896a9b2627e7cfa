#include "model/analysis/explain/detect/own_time.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// The spans have shown that something changed, and when, so a function needs less evidence here
/// than it would alone.
constexpr double kSuspectScore = 3;
constexpr double kSuspectGrowth = 1.25;
/// Waiting accounts for lost time if it is this share of it.
constexpr double kWaitingShare = 1.0 / 3;
/// Less CPU will do, since other requests queue behind it; and this share of a core always does.
constexpr double kCpuShare = 0.1;
constexpr double kBusyCoreShare = 0.15;
/// So does this share of the service's CPU: on a crowded host, a little CPU takes a long time.
constexpr double kServiceCpuShare = 0.3;
/// With less evidence, a function is still the best lead if it runs for this share of the slowed
/// spans' own time.
constexpr double kLeadScore = 1.5;
constexpr double kLeadShare = 0.2;
/// Chance does not give a gain of this many standard errors, so a small share of the service's CPU
/// is enough with it.
constexpr double kCertainScore = 6;
constexpr double kCertainShare = 0.1;
/// A second function is told if it gained this share of what the first did.
constexpr double kSecondFunctionShare = 0.3;
/// Below this share of a core, most requests find the CPU free, so none is delayed every time by
/// another's work, and by this factor.
constexpr double kQueueingCoreShare = 0.5;
constexpr double kSeparateWaitGrowth = 3;
/// Work outside the slowed spans must take this share of a core to hold them up.
constexpr double kBlockingCoreShare = 0.05;
/// Allocation is worth a mention if it grew this many times in all.
constexpr double kAllocationGrowth = 1.5;
/// Keeps an own time of next to nothing from multiplying.
constexpr double kOwnFloorNs = 0.2 * kMillisecondNs;

bool clearlyGrew(const CostGains& gains, const Gain& gain) {
    return gain.score() >= kSuspectScore && gains.growthOverRest(gain) >= kSuspectGrowth;
}

/// Holds each kind of profile against the time that was lost.
class ProfileReader {
public:
    ProfileReader(const Measurements& measured, Index service, std::span<const Shift* const> shifts)
        : measured_(measured), service_(service), root_(*shifts.front()), shifts_(shifts) {
        for (const auto* shift : shifts)
            if (shift->of == Shift::Of::Cost)
                confirmed_.push_back(shift);
            else
                lostNs_ += shift->lostNs;
    }

    ProfileEvidence run() && {
        for (const auto& costs : measured_.costs)
            read(compareCosts(measured_.scope, measured_.latency, costs, service_,
                              root_.step.split));
        if (!found_.cpu && wall_) {
            found_.cpu = wall_;
            computing_ = suspectOf(*wall_);
        } else if (wall_) {
            // Wall time that is not CPU time is waiting; in a function that computes more, for a
            // CPU.
            const auto slowest = suspectOf(*wall_);
            if (slowest && slowest->addedNs() * kWaitingShare > addedCpuNs() &&
                (!computing_ || computing_->function.frame != slowest->function.frame))
                noteWaiting(slowest);
        }
        conclude();
        noteOtherComputing();
        return std::move(found_);
    }

private:
    std::optional<Suspect> confirmedIn(const ProfileCosts& costs) const {
        for (const auto* shift : confirmed_)
            if (shift->costs == &costs && shift->function.node != 0)
                return Suspect{shift->costs, shift->function};
        return std::nullopt;
    }

    bool isConfirmed(const Suspect& suspect) const {
        const auto confirmed = confirmedIn(*suspect.costs);
        const auto& gain = suspect.function.gain;
        return (confirmed && confirmed->function.frame == suspect.function.frame) ||
               (gain.score() >= kCertainScore &&
                gain.added() >= kCertainShare * found_.cpu->total.expected);
    }

    std::optional<Suspect> suspectOf(const CostGains& gains) const {
        const auto suspect = costlierFunction(gains);
        return suspect ? suspect : confirmedIn(*gains.costs);
    }

    void read(const CostGains& gains) {
        const auto& costs = *gains.costs;
        // A mutex profile is empty until there is contention, and charges it to the holder.
        if (costs.type->type.name == "mutex_duration") {
            if (const auto holder = costlierFunction(gains); holder && explainsWaiting(*holder))
                found_.lockHolder = holder;
            return;
        }
        if (!gains.comparable)
            return;
        found_.hasWaitProfile |= costs.measures == CostKind::Blocked;
        if (costs.measures == CostKind::Cpu && !found_.cpu) {
            found_.cpu = gains;
            computing_ = suspectOf(gains);
        } else if (costs.measures == CostKind::Wall && !wall_) {
            wall_ = gains;
        } else if (costs.measures == CostKind::Blocked) {
            noteWaiting(suspectOf(gains));
        } else if (costs.measures == CostKind::Allocated &&
                   (gains.total.observed >= kAllocationGrowth * gains.total.expected ||
                    root_.costs == &costs)) {
            found_.allocator = suspectOf(gains);
        }
    }

    bool explainsWaiting(const Suspect& suspect) const {
        return suspect.addedNs() >= kWaitingShare * lostNs_ &&
               (lostNs_ > 0 || root_.costs->measures == CostKind::Blocked);
    }

    void noteWaiting(const std::optional<Suspect>& suspect) {
        if (suspect && explainsWaiting(*suspect) &&
            (!waiting_ || suspect->addedNs() > waiting_->addedNs()))
            waiting_ = suspect;
    }

    double addedCpuNs() const {
        return found_.cpu ? found_.cpu->total.added() * found_.cpu->costs->type->nsPerUnit : 0;
    }

    bool explainsCpu(double addedNs) const {
        const auto& cpu = *found_.cpu;
        return addedNs >=
               std::min({kCpuShare * lostNs_, kBusyCoreShare * cpu.seconds * kSecondNs,
                         kServiceCpuShare * cpu.total.expected * cpu.costs->type->nsPerUnit});
    }

    bool takesOfACore(const Suspect& suspect, double share) const {
        return suspect.addedNs() >= share * found_.cpu->seconds * kSecondNs;
    }

    /// One function of many will always have gained a little by chance.
    bool explainsSlowdown(const Suspect& suspect) const {
        return lostNs_ > 0 && explainsCpu(suspect.addedNs()) &&
               (root_.mechanism == Mechanism::Unknown || takesOfACore(suspect, kBlockingCoreShare));
    }

    void conclude() {
        if (computing_ && !isConfirmed(*computing_) && !explainsSlowdown(*computing_))
            computing_.reset();
        // However small: near a full CPU, a little more work makes a long queue.
        if (!computing_ && found_.cpu)
            computing_ = confirmedIn(*found_.cpu->costs);
        const double computingNs = computing_ ? computing_->addedNs() : 0;
        double gcNs = 0;
        if (found_.cpu && clearlyGrew(*found_.cpu, found_.cpu->gc)) {
            gcNs = found_.cpu->gc.added() * found_.cpu->costs->type->nsPerUnit;
            found_.gcGrew = explainsCpu(gcNs);
        }
        if (!waiting_)
            waiting_ = found_.lockHolder;
        if (waiting_ && waiting_->addedNs() * kWaitingShare > std::max(computingNs, gcNs))
            blame(Mechanism::Waiting, waiting_);
        else if (found_.gcGrew && gcNs >= computingNs / 2)
            blame(Mechanism::Gc, found_.allocator ? found_.allocator : computing_);
        else if (computing_)
            blame(blocksOthers() ? Mechanism::EventLoop : Mechanism::Cpu, computing_);
        else if (root_.of == Shift::Of::Cost)
            blame(root_.costs->type->type.unit == "bytes" ? Mechanism::Allocation : Mechanism::Cpu,
                  root_.function.node == 0 ? std::nullopt
                                           : std::optional(Suspect{root_.costs, root_.function}));
        else if (found_.allocator)
            blame(Mechanism::Allocation, found_.allocator);
        else
            readSlowedRequests();
    }

    void noteOtherComputing() {
        if (!computing_ || !found_.cause || found_.mechanism == Mechanism::Gc)
            return;
        for (const auto& each : found_.cpu->functions)
            if (const Suspect other{computing_->costs, each};
                !found_.alsoComputing && each.frame != found_.cause->function.frame &&
                other.addedNs() >= kSecondFunctionShare * computing_->addedNs() &&
                clearlyGrew(*found_.cpu, each.gain) && isConfirmed(other))
                found_.alsoComputing = other;
    }

    bool blocksOthers() const {
        const auto& gain = computing_->function.gain;
        return hasOneThread(measured_.scope.services[service_].language) &&
               found_.cpu->total.linked > 0 && gain.linked < gain.observed / 2 &&
               (!root_.cohort || root_.cohort->isOfProcess) &&
               takesOfACore(*computing_, lostNs_ > 0 ? kBlockingCoreShare : kBusyCoreShare);
    }

    /// Spans are timed far more exactly than functions are sampled. If the slowed requests mostly
    /// compute, the function that they do it in is the best lead.
    void readSlowedRequests() {
        if (!found_.cpu)
            return;
        const auto& costs = *found_.cpu->costs;
        std::set<Index> read;
        for (const auto* shift : shifts_) {
            if (shift->of != Shift::Of::PartTime || shift->mechanism != Mechanism::Unknown ||
                !read.insert(shift->route).second)
                continue;
            const auto requests = requestsBySide(measured_.scope, measured_.latency,
                                                 {&shift->route, 1}, shift->step.split);
            const auto gains = compareCostsOf(measured_.latency, costs, service_, requests);
            if (gains.functions.empty())
                continue;
            const Suspect lead{&costs, gains.functions[0], shift};
            const auto& gain = lead.function.gain;
            if (gain.score() >= (found_.cause ? found_.cause->function.gain.score() : kLeadScore) &&
                lead.addedNs() >= kCpuShare * shift->lostNs &&
                gain.observed * costs.type->nsPerUnit >=
                    kLeadShare * shift->totals[kNext].criticalNs) {
                blame(Mechanism::Cpu, lead);
                found_.tentative = true;
            }
        }
    }

    void blame(Mechanism mechanism, const std::optional<Suspect>& cause) {
        found_.mechanism = mechanism;
        found_.cause = cause;
    }

    const Measurements& measured_;
    Index service_;
    const Shift& root_;
    std::span<const Shift* const> shifts_;
    std::vector<const Shift*> confirmed_; ///< Functions whose gain a diff has confirmed.
    double lostNs_ = 0;
    std::optional<CostGains> wall_;
    std::optional<Suspect> computing_;
    std::optional<Suspect> waiting_;
    ProfileEvidence found_;
};

} // namespace

ProfileEvidence readProfiles(const Measurements& measured, Index service,
                             std::span<const Shift* const> shifts) {
    return ProfileReader(measured, service, shifts).run();
}

bool isSeparateWait(const Measurements& measured, const ProfileEvidence& evidence,
                    const Shift& shift) {
    if (evidence.mechanism != Mechanism::Cpu || !evidence.conclusive() || !evidence.cause ||
        !evidence.cpu || shift.of != Shift::Of::PartTime || shift.mechanism != Mechanism::Unknown ||
        shift.step.growth < kSeparateWaitGrowth)
        return false;
    const auto& cpu = *evidence.cpu;
    const auto& gain = evidence.cause->function.gain;
    const double nsPerUnit = cpu.costs->type->nsPerUnit;
    // Only linked samples show where a function does not run.
    if (gain.linked < gain.observed / 2 ||
        cpu.total.observed * nsPerUnit > kQueueingCoreShare * cpu.seconds * kSecondNs)
        return false;
    const auto requests =
        requestsBySide(measured.scope, measured.latency, {&shift.route, 1}, shift.step.split);
    const auto own = compareCostsOf(measured.latency, *cpu.costs, shift.service, requests);
    const auto there =
        std::ranges::find(own.functions, evidence.cause->function.frame, &FunctionGain::frame);
    const bool runsThere =
        there != own.functions.end() && there->gain.added() >= kCpuShare * gain.added();
    return !runsThere && own.total.added() * nsPerUnit < kWaitingShare * shift.lostNs;
}

std::optional<Suspect> costlierFunction(const CostGains& gains) {
    for (const auto& each : gains.functions) {
        // A small function may be clear, but does not account for what a larger one gained.
        if (each.gain.added() < gains.functions[0].gain.added() / 2)
            break;
        if (clearlyGrew(gains, each.gain))
            return Suspect{gains.costs, each};
    }
    return std::nullopt;
}

bool hasOneThread(std::string_view language) {
    return language == "nodejs" || language == "python" || language == "ruby";
}

std::optional<double> ownTimeGrowth(const Measurements& measured, std::span<const Index> routes,
                                    const Split& split, const std::string* host) {
    double weighted = 0;
    double weights = 0;
    for (const auto route : routes) {
        PerSide<double> sums{};
        PerSide<double> counts{};
        const auto requests = requestsBySide(measured.scope, measured.latency, {&route, 1}, split);
        for (const auto side : kBothSides)
            for (const auto index : requests[side]) {
                const auto& request = measured.latency.requests[index];
                if (host && measured.scope.processOf(request.resource).host.value != *host)
                    continue;
                sums[side] += std::log(request.ownNs + kOwnFloorNs);
                ++counts[side];
            }
        if (counts[kBase] == 0 || counts[kNext] == 0)
            continue;
        const double weight = counts[kBase] * counts[kNext] / (counts[kBase] + counts[kNext]);
        weighted += weight * (sums[kNext] / counts[kNext] - sums[kBase] / counts[kBase]);
        weights += weight;
    }
    return 2 * weights >= kMinRequests ? std::optional(std::exp(weighted / weights)) : std::nullopt;
}

} // namespace spanfire::analysis::diagnosis
