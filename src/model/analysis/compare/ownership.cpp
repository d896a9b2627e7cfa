#include "model/analysis/compare/ownership.h"

#include <algorithm>

namespace spanfire::analysis {

Ownership::Ownership(const query::CallTree& tree, const std::function<bool(query::FrameId)>& isOwn,
                     const std::vector<bool>& faultHandlers)
    : own_(raw(std::ranges::max(tree.frame)) + std::size_t{1}), owners_(tree.size()),
      inPageFault_(tree.size()) {
    for (query::Node node = 1; node < tree.size(); ++node) {
        inPageFault_[node] = inPageFault_[tree.parent[node]] ||
                             (!faultHandlers.empty() && faultHandlers[raw(tree.frame[node])]);
        const bool own = isOwn(tree.frame[node]);
        own_[raw(tree.frame[node])] = own;
        owners_[node] = own ? node : owners_[tree.parent[node]];
        hasOwnCode_ = hasOwnCode_ || own;
    }
}

} // namespace spanfire::analysis
