#pragma once

#include "model/analysis/compare/stack_diff.h"

#include <optional>

namespace spanfire::analysis {

/// Where in the tree an increase comes from.
struct CauseSite {
    query::Node node = 0; ///< The call of the function that gained most.
    /// The function in which the increase shows most sharply: the cause itself, or a callee of it
    /// that did not change for its other callers.
    query::FrameId spentIn{};
    double change = 0;
    /// One of its callers lost about as much elsewhere, as when a function is renamed.
    bool offset = false;
};

/// The most specific caller that accounts for an increase that is significant and matters.
/// Nothing if there is none, or if it is spread so evenly that only a root frame holds it.
std::optional<CauseSite> findCause(const query::CallTree& tree, const StackDiff& diff);

/// For each node, whether it or one of its callers has this frame.
std::vector<bool> nodesUnder(const query::CallTree& tree, query::FrameId frame);

} // namespace spanfire::analysis
