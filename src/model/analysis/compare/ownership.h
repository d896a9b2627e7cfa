#pragma once

#include "model/query/samples/call_tree.h"

#include <functional>
#include <vector>

namespace spanfire::analysis {

/// Charges each node of a call tree to the innermost function of the program's own on its stack.
/// In main > price > regexp.Compile > malloc, the last three belong to `price`.
class Ownership {
public:
    /// `faultHandlers` says by frame id where the kernel begins to handle a page fault.
    Ownership(const query::CallTree& tree, const std::function<bool(query::FrameId)>& isOwn,
              const std::vector<bool>& faultHandlers = {});

    bool isOwn(query::FrameId frame) const { return own_[raw(frame)]; }
    /// The node itself if its function is the program's own. The root if no function above it is,
    /// as with a garbage collector's or a compiler's thread.
    query::Node ownerOf(query::Node node) const { return owners_[node]; }
    /// What a page fault costs depends on the machine's state, most of all in a virtual machine.
    bool isInPageFault(query::Node node) const { return inPageFault_[node]; }
    bool hasOwnCode() const { return hasOwnCode_; }
    /// One more than the highest frame id in the tree.
    std::size_t frameLimit() const { return own_.size(); }

private:
    std::vector<bool> own_;
    std::vector<query::Node> owners_;
    std::vector<bool> inPageFault_;
    bool hasOwnCode_ = false;
};

} // namespace spanfire::analysis
