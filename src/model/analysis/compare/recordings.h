#pragma once

#include "model/analysis/compare/shared_type.h"
#include "model/analysis/compare/work_comparison.h"

/// What the frames and the profiles of two sides tell about how they were recorded.
namespace spanfire::analysis {

/// The tree holds the stacks of both sides.
Recordings describeRecordings(const query::Dataset& data, const Sides& sides,
                              const ComparableSides& read, const query::CallTree& tree);

/// By frame id: whether it is one of Linux's entries for a page fault.
std::vector<bool> pageFaultHandlers(const query::Frames& frames, const query::CallTree& tree);

/// Takes out the samples in which a runtime waits for work, and returns their sums. A program that
/// gets faster is idle for longer, which is no cost of its work.
PerSide<double> removeIdleTime(const query::Frames& frames, const query::CallTree& tree,
                               const Ownership& ownership,
                               PerSide<std::vector<StackSample>>& samples);

} // namespace spanfire::analysis
