#pragma once

#include "model/analysis/compare/cause.h"

namespace spanfire::analysis {

/// Marks the sites that are only one half of a trade: a function that takes the place of another,
/// code that a compiler no longer inlines, a helper that a faster caller uses more. Such a site is
/// listed, but decides no verdict. A site that only swaps one library call for another is dropped.
void markOffsets(const query::CallTree& tree, const StackDiff& diff, const Ownership& ownership,
                 double floor, std::vector<CauseSite>& increases, std::vector<CauseSite>& savings);

} // namespace spanfire::analysis
