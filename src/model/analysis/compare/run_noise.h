#pragma once

#include "model/analysis/compare/ownership.h"
#include "model/analysis/compare/stack_diff.h"

/// Two runs of one program differ by more than the noise of counting samples.
namespace spanfire::analysis {

/// By how much one function's time differs between runs, as a standard deviation: caches, memory
/// layout and a JIT compiler's choices.
inline constexpr double kRunDeviation = 0.06;
/// The same for all functions at once: clock speed and neighbours.
inline constexpr double kMachineDeviation = 0.08;

struct SeparateRuns {
    double scale = 1;      ///< The new side's work over the base's.
    double scaleError = 0; ///< The standard error of its logarithm.
    bool isTime = true;    ///< Other types, such as bytes allocated, repeat from run to run.
};

/// Widens the errors and margins of the functions.
void allowForSeparateRuns(StackDiff& diff, const query::CallTree& tree, const Ownership& ownership,
                          const SeparateRuns& runs);

} // namespace spanfire::analysis
