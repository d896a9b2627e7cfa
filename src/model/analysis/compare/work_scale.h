#pragma once

#include "model/analysis/compare/ownership.h"
#include "model/analysis/compare/stack_diff.h"

#include <span>

/// Estimates how much work the new side did against the base, from the code that did not change.
///
/// If parse, price and render hold 100, 200 and 300 samples, and then 50, 400 and 150, two of the
/// three were halved. So the new side most likely did half the work, and price is four times as
/// slow. The other scale, twice the work, would need two functions to have changed alike.
namespace spanfire::analysis {

/// One scale that the samples allow.
struct ScaleFit {
    double ratio = 1;  ///< The new side's work over the base's.
    double error = 0;  ///< The standard error of its logarithm.
    double chance = 0; ///< That this is the right one among the fits.
};

struct ScaleFits {
    std::vector<ScaleFit> fits; ///< The likeliest first. None if the sides share little code.
    std::size_t functions = 0;  ///< How many had enough samples on both sides to count.
};

/// The `natural` ratios, such as 1 for equal work, are likelier than others. A fit that is within
/// noise of one becomes exactly that.
ScaleFits fitScales(const query::CallTree& tree, const Ownership& ownership,
                    const PerSide<std::vector<StackSample>>& sides,
                    std::span<const double> natural);

} // namespace spanfire::analysis
