#pragma once

#include "model/analysis/compare/ownership.h"
#include "model/analysis/compare/stack_diff.h"

#include <vector>

namespace spanfire::analysis {

enum class Direction { Increase, Saving };

/// Where in the tree one increase, or one saving, comes from.
struct CauseSite {
    query::Node node = 0; ///< The call of the function that changed most.
    /// The function in which the change shows most sharply: the cause itself, a library function
    /// that it calls, or a callee that did not change for its other callers.
    query::FrameId spentIn{};
    NodeDiff figures; ///< No two sites of one direction count the same samples.
    /// It holds nearly all of the cost, and the functions under it changed alike.
    bool isSpread = false;
    bool offset = false; ///< See `markOffsets`.
};

/// Each separate change in this direction that is significant and reaches the floor, the largest
/// first. A site is the most specific function that accounts for its change, and is the program's
/// own where it can be.
std::vector<CauseSite> findCauses(const query::CallTree& tree, const StackDiff& diff,
                                  const Ownership& ownership, Direction direction, double floor);

/// For each node, whether it or one of its callers has this frame.
std::vector<bool> nodesUnder(const query::CallTree& tree, query::FrameId frame);

} // namespace spanfire::analysis
