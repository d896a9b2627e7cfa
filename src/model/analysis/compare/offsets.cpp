#include "model/analysis/compare/offsets.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spanfire::analysis {
namespace {

using query::FrameId;
using query::Node;

/// A function is new, or gone, if one side has at most this share of the other's cost.
constexpr double kMostLeft = 0.1;
/// How many standard errors show that something moved the other way.
constexpr double kClearlyMoved = 2.5;

/// A library function's change counts if its callers changed by this share of it.
constexpr double kLeastConfirmed = 0.5;

class Trades {
public:
    Trades(const query::CallTree& tree, const StackDiff& diff, const Ownership& ownership,
           double floor)
        : tree_(tree), diff_(diff), ownership_(ownership), floor_(floor),
          owned_(ownership.frameLimit()) {
        for (Node node = 0; node < tree.size(); ++node) {
            owned_[raw(ownerOf(node))] += diff.nodes[node];
            if (node > 0)
                owned_[raw(ownerOf(tree.parent[node]))] -= diff.nodes[node];
        }
    }

    /// Page faults, preemption and a swap of one library call for another all show sharply in a
    /// library function, while its callers cost what they did. Returns false for such a site. Where
    /// its caller did change, but by much less, the site gets the caller's figures.
    bool confirmLibrarySite(CauseSite& site) const {
        const auto owner = ownerOf(site.node);
        if (ownership_.isOwn(site.spentIn) || owner == FrameId{})
            return true;
        const bool hasOneCaller = ownership_.isOwn(tree_.frame[site.node]);
        const auto& callers = hasOneCaller ? owned_[raw(owner)] : diff_.nodes[0];
        const double share = callers.change() / site.figures.change();
        if (share >= kLeastConfirmed)
            return true;
        site.figures = callers;
        return hasOneCaller && share > 0 && diff_.of(owner).matters(floor_) &&
               std::abs(callers.change()) >= floor_;
    }

    bool isOffset(const CauseSite& site, const std::vector<CauseSite>& opposite) const {
        const auto caller = ownership_.ownerOf(tree_.parent[site.node]);
        const auto& around = diff_.of(tree_.frame[caller]);
        const bool oneSided = isOneSided(diff_.of(tree_.frame[site.node]));
        // What happens under a root frame need not be related.
        const bool isLocal = std::abs(around.base) < kNearlyAllCost * std::abs(diff_.total().base);
        if (around.significant() && around.change / site.figures.change() <= -1 &&
            (oneSided || isLocal))
            return true;
        if (!oneSided)
            return false;
        NodeDiff replaced;
        for (const auto& other : opposite)
            if (isOneSided(diff_.of(tree_.frame[other.node])) && isUnder(other.node, caller))
                replaced += other.figures;
        return makesUpFor(replaced, site) ||
               (caller != 0 && makesUpFor(owned_[raw(tree_.frame[caller])], site));
    }

private:
    FrameId ownerOf(Node node) const { return tree_.frame[ownership_.ownerOf(node)]; }

    static bool isOneSided(const Change& change) {
        const auto [less, more] = std::minmax({std::abs(change.base), std::abs(change.next)});
        return less <= kMostLeft * more;
    }

    bool isUnder(Node node, Node caller) const {
        while (node != 0 && tree_.frame[node] != tree_.frame[caller])
            node = tree_.parent[node];
        return tree_.frame[node] == tree_.frame[caller];
    }

    /// Whether the other code clearly moved the other way, and what is left of both is no change.
    bool makesUpFor(const NodeDiff& other, const CauseSite& site) const {
        const double size = std::abs(site.figures.change());
        const double back = site.figures.change() > 0 ? -other.change() : other.change();
        const double noise = std::max(0.0, other.noise);
        return back > std::max(size / 2, kClearlyMoved * std::sqrt(noise)) &&
               size - back <
                   std::max(floor_, kClearlyMoved * std::sqrt(noise + site.figures.noise));
    }

    const query::CallTree& tree_;
    const StackDiff& diff_;
    const Ownership& ownership_;
    double floor_;
    std::vector<NodeDiff> owned_; ///< By frame: a function's own code with its library calls.
};

} // namespace

void markOffsets(const query::CallTree& tree, const StackDiff& diff, const Ownership& ownership,
                 double floor, std::vector<CauseSite>& increases, std::vector<CauseSite>& savings) {
    if (increases.empty() && savings.empty())
        return;
    const Trades trades(tree, diff, ownership, floor);
    for (auto* sites : {&increases, &savings}) {
        for (auto& site : std::exchange(*sites, {}))
            if (trades.confirmLibrarySite(site))
                sites->push_back(site);
        std::ranges::stable_sort(*sites, std::greater(), [](const CauseSite& site) {
            return std::abs(site.figures.change());
        });
    }
    for (auto& site : increases)
        site.offset = trades.isOffset(site, savings);
    for (auto& site : savings)
        site.offset = trades.isOffset(site, increases);
}

} // namespace spanfire::analysis
