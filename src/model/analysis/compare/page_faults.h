#pragma once

#include "model/analysis/compare/ownership.h"
#include "model/analysis/compare/stack_diff.h"

/// In a virtual machine, the same page faults can cost ten times as much in one run as in the next.
/// The machine makes them dearer for all functions alike, and a change in the code only for some.
namespace spanfire::analysis {

/// Takes out the samples in page faults, except those of a function in which they changed by more
/// than the machine explains. Returns the sums of what it took.
PerSide<double> removeOrdinaryPageFaults(const query::CallTree& tree, const Ownership& ownership,
                                         PerSide<std::vector<StackSample>>& samples);

} // namespace spanfire::analysis
