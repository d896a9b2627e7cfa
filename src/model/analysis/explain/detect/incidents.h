#pragma once

#include "model/analysis/explain/detect/cohorts.h"
#include "model/analysis/explain/detect/own_time.h"

#include <span>
#include <vector>

namespace spanfire::analysis::diagnosis {

/// To a user, a failed request is as bad as one that takes this much longer.
inline constexpr double kFailureNs = kSecondNs;

/// Shifts that began together and have one cause.
struct Incident {
    /// What the cause lies in.
    enum class Site {
        Process, ///< A service's own code, runtime or machine.
        Host,    ///< A machine that several services share.
        Peer,    ///< Something that is called.
        Way,     ///< The network or the queue to a service.
        Calling, ///< How often a service calls, or in what order.
        Failing, ///< A service's own errors.
        Memory,
    };

    Site site = Site::Process;
    Index service = kNone; ///< To blame; for a peer, its caller.
    Mechanism mechanism = Mechanism::Unknown;
    std::vector<const Shift*> shifts;   ///< At the site, the root first.
    std::vector<const Shift*> symptoms; ///< Elsewhere, the largest first.
    double lostNs = 0;                  ///< At the site.
    double weight = 0;                  ///< For ranking: `lostNs`, and what is not a time.

    std::optional<Cohort> cohort;
    ProfileEvidence profiles; ///< Of a process.
    query::Matcher host;      ///< Of a host; empty if the data names none.
    /// The services of that host, and the factor by which their own time grew.
    std::vector<std::pair<Index, double>> neighbours;

    const Shift& root() const { return *shifts.front(); }
    const Split& split() const { return root().step.split; }
};

/// Gathers the shifts of each site and time, and says what the site's own evidence shows.
std::vector<Incident> groupShifts(const Measurements& measured, std::span<const Shift> shifts);

/// Makes the incidents that follow from another its symptoms, and drops those that are only noise.
/// The weightiest comes first.
std::vector<Incident> keepRoots(const Measurements& measured, std::vector<Incident> incidents);

/// Whether it shows only that something took somewhat longer, as everything does on a busy machine.
bool isVague(const Scope& scope, const Incident& incident);
/// Whether it is too small or too vague to be told.
bool isNoise(const Measurements& measured, const Incident& incident);

/// Whether nearly every value rose by about the same, as with a delay and unlike in a queue.
bool isSteady(const Step& step);

/// Whether the name speaks of getting a connection or a lock.
bool namesAWait(std::string_view name);

} // namespace spanfire::analysis::diagnosis
