#pragma once

#include "model/analysis/explain/detect/shifts.h"

#include <span>

namespace spanfire::analysis::diagnosis {

/// A function that gained in one sample type.
struct Suspect {
    const ProfileCosts* costs = nullptr;
    FunctionGain function;
    const Shift* seenIn = nullptr; ///< Set if only the requests of one shift show it.

    double addedNs() const { return function.gain.added() * costs->type->nsPerUnit; }
};

/// What a service's profiles say about a slowdown in the service itself.
struct ProfileEvidence {
    Mechanism mechanism = Mechanism::Unknown;
    std::optional<Suspect> cause;
    /// The cause's gain is within the noise: it is only where the slowed spans spend their CPU.
    bool tentative = false;
    std::optional<CostGains> cpu; ///< Or wall time, if that is all there is.
    bool gcGrew = false;
    std::optional<Suspect> allocator;
    std::optional<Suspect> alsoComputing; ///< Another function whose CPU time clearly grew.
    std::optional<Suspect> lockHolder;
    bool hasWaitProfile = false;

    bool conclusive() const { return mechanism != Mechanism::Unknown && !tentative; }
};

/// `shifts` are those of the service's own incident, the root first.
ProfileEvidence readProfiles(const Measurements& measured, Index service,
                             std::span<const Shift* const> shifts);

/// Whether the shift is a wait in requests that neither run the evidence's costlier function nor
/// queue behind it.
bool isSeparateWait(const Measurements& measured, const ProfileEvidence& evidence,
                    const Shift& shift);

/// The function in which the second group of requests spends the most more time, if it clearly
/// does.
std::optional<Suspect> costlierFunction(const CostGains& gains);

/// Whether the runtime runs one request's code at a time.
bool hasOneThread(std::string_view language);

/// By what factor the own time of these routes' requests grew; nothing if they are too few. With a
/// host, only the requests on it count.
std::optional<double> ownTimeGrowth(const Measurements& measured, std::span<const Index> routes,
                                    const Split& split, const std::string* host = nullptr);

} // namespace spanfire::analysis::diagnosis
