#pragma once

#include "model/analysis/explain/detect/steps.h"
#include "model/analysis/explain/findings.h"
#include "model/analysis/explain/measure/profile_costs.h"

#include <vector>

namespace spanfire::analysis::diagnosis {

/// All that was measured. The later stages only read it.
struct Measurements {
    Scope scope;
    LatencyParts latency;
    std::vector<ProfileCosts> costs;
};

/// The requests with one value of an attribute, which hold an incident's added time or failures.
struct Cohort {
    query::Matcher matcher;
    /// They are no worse than they were, but more common; or else they alone got worse.
    bool becameCommon = false;
    bool isOfProcess = false; ///< It names a pod, a host or a version.
    PerSide<double> share{};  ///< Of the requests.
    double heldShare = 0;     ///< Of what was added.
};

/// One series that got worse. An incident usually shows in several.
struct Shift {
    enum class Of {
        PartTime,  ///< One part of a route's requests.
        RouteTime, ///< A route's latency, of which no one part grew clearly.
        Overlap,   ///< Fewer of a route's calls run at once.
        HopTime,
        Failures, ///< That begin in a service itself, or in its calls to one peer.
        Cost,     ///< A function's, in a profile.
        Heap,     ///< A function's memory in use keeps growing.
    };

    Of of = Of::PartTime;
    Index service = kNone; ///< Where it was measured.
    Index route = kNone;
    Index part = kNone; ///< For failures, the part with the most.
    Index hop = kNone;
    Step step;
    double lostNs = 0;
    /// What the series alone says: for a call, whether its number, overlap or duration changed.
    Mechanism mechanism = Mechanism::Unknown;
    PerSide<PartTotals> totals;
    std::optional<Cohort> cohort; ///< Set if the series of its requests alone shows the step.

    const ProfileCosts* costs = nullptr;
    FunctionGain function;      ///< Its frame is 0 for garbage collection.
    std::optional<Basis> basis; ///< On which a diff shows the cost.

    std::vector<double> readings; ///< The whole heap of a process that leaks.
    std::size_t firstLeaking = 0; ///< A position in `readings`.
    double bytesPerSecond = 0;
    bool fromTheStart = false; ///< The leak is older than the data.
};

/// Tests the time and the failures of every part and hop. Recoveries have a negative `step.added`.
Result<std::vector<Shift>> findRequestShifts(const Measurements& measured);
/// Tests the cost of the functions in every service's profiles.
Result<std::vector<Shift>> findCostShifts(const Measurements& measured);
std::vector<Shift> findLeaks(const Measurements& measured);

/// Whether a part's spans became more or take longer.
Mechanism mechanismOf(const Part& part, const PerSide<PartTotals>& totals);

/// Traffic that grew by this factor may be why requests got slower.
inline constexpr double kTrafficGrowth = 1.5;
/// A service's requests per second on each side; zero where they are too few to tell.
PerSide<double> requestRates(const Scope& scope, const LatencyParts& latency, Index service,
                             const Split& split);

/// The two sides of a split within a service, or within what these matchers select of it.
Sides sidesOf(const Scope& scope, Index service, const Split& split,
              const std::vector<query::Matcher>& matchers = {},
              const ProfileCosts* costs = nullptr);

/// "14:05:09 UTC"
std::string clockTime(std::int64_t timeNs);

} // namespace spanfire::analysis::diagnosis
