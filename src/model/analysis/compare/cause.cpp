#include "model/analysis/compare/cause.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

using query::CallTree;
using query::FrameId;
using query::Node;

/// A callee is preferred to its caller if its `sharpness` is at least this share of the highest.
constexpr double kNearTie = 0.95;
/// One caller is held responsible for an increase if it has this share of it.
constexpr double kDominantShare = 0.6;

struct Suspect {
    FrameId frame{};
    NodeDiff figures;
    double largest = 0;      ///< The increase of its call that gained most,
    std::uint32_t depth = 0; ///< and how deep that call is.

    /// Grows with the increase and shrinks with the unchanged work around it, so that it peaks at
    /// the function that holds all of the increase and little else.
    double sharpness() const {
        return figures.change() * figures.change() /
               (std::abs(figures.base) + std::abs(figures.next));
    }
};

std::vector<Suspect> suspectsIn(const CallTree& tree, const StackDiff& diff,
                                const std::vector<NodeDiff>& nodes) {
    std::vector<Suspect> suspects;
    std::vector<std::uint32_t> placeOf(diff.functions.size()); // One more than its position.
    const double floor = diff.floor();
    for (std::uint32_t frame = 1; frame < diff.functions.size(); ++frame)
        if (diff.functions[frame].increased() && diff.functions[frame].matters(floor)) {
            suspects.push_back({FrameId{frame}});
            placeOf[frame] = static_cast<std::uint32_t>(suspects.size());
        }
    std::vector<std::uint32_t> depth(suspects.empty() ? 0 : tree.size());
    for (Node node = 1; node < depth.size(); ++node) {
        depth[node] = depth[tree.parent[node]] + 1;
        const auto place = placeOf[raw(tree.frame[node])];
        if (place == 0 || !diff.outermost[node])
            continue;
        auto& suspect = suspects[place - 1];
        suspect.figures += nodes[node];
        if (nodes[node].change() > suspect.largest) {
            suspect.largest = nodes[node].change();
            suspect.depth = depth[node];
        }
    }
    std::erase_if(suspects, [](const Suspect& each) { return each.figures.change() <= 0; });
    return suspects;
}

/// The sharpest of the suspects with a large enough increase. A small new function is sharp, but
/// does not account for a large increase.
std::optional<Suspect> sharpest(std::vector<Suspect> suspects, const StackDiff& diff) {
    double surest = 0;
    for (const auto& each : suspects)
        surest = std::max(surest, std::min(each.figures.change(), diff.of(each.frame).atLeast()));
    std::erase_if(suspects,
                  [&](const Suspect& each) { return each.figures.change() < surest / 3; });
    if (suspects.empty())
        return std::nullopt;
    const double peak = std::ranges::max(suspects, {}, &Suspect::sharpness).sharpness();
    return std::ranges::max(suspects, {}, [&](const Suspect& each) {
        return std::tuple(each.sharpness() >= kNearTie * peak, each.depth, each.sharpness());
    });
}

/// The nodes' figures as if no stack held this function.
std::vector<NodeDiff> without(const CallTree& tree, const StackDiff& diff, FrameId frame) {
    const auto under = nodesUnder(tree, frame);
    std::vector<NodeDiff> nodes(tree.size());
    for (auto node = nodes.size(); node-- > 0;) {
        const auto gone = under[node] ? diff.nodes[node] : nodes[node];
        if (node > 0)
            nodes[tree.parent[node]] += gone;
        nodes[node] = {diff.nodes[node].base - gone.base, diff.nodes[node].next - gone.next};
    }
    return nodes;
}

/// Of two separate increases, the larger is the cause even if the smaller is sharper.
std::optional<FrameId> mainSuspect(const CallTree& tree, const StackDiff& diff) {
    const auto first = sharpest(suspectsIn(tree, diff, diff.nodes), diff);
    if (!first)
        return std::nullopt;
    const auto second = sharpest(suspectsIn(tree, diff, without(tree, diff, first->frame)), diff);
    const bool larger = second && second->figures.change() > 1.2 * first->figures.change() &&
                        second->figures.base < 0.6 * diff.nodes[0].base;
    return larger ? second->frame : first->frame;
}

/// Whether a callee's other callers clearly did not see the growth that one of them saw.
bool unchangedForOthers(const NodeDiff& one, const NodeDiff& others) {
    if (others.base < 0.05 * one.change() || others.change() > one.change() / 3)
        return false;
    if (one.base <= 0)
        return others.change() < others.base;
    const double expected = others.base * one.change() / one.base;
    return others.change() < expected / 3 &&
           expected - others.change() > 2.5 * std::sqrt(others.noise);
}

/// One call of the suspect, followed up through its callers.
struct Trail {
    Node call = 0;
    Node at = 0;
    Node blamed = 0;
};

/// Follows the increase from caller to caller. The blame moves up wherever the callee serves
/// others too, and did not change for them.
CauseSite followCallers(const CallTree& tree, const StackDiff& diff, FrameId suspect) {
    std::vector<Trail> trails;
    for (Node node = 1; node < tree.size(); ++node)
        if (tree.frame[node] == suspect && diff.outermost[node])
            trails.push_back({node, node, node});
    CauseSite site{.spentIn = suspect, .change = diff.of(suspect).change};
    while (trails.size() > 1) {
        absl::flat_hash_map<FrameId, NodeDiff> byCaller;
        NodeDiff all;
        for (auto& trail : trails) {
            do
                trail.at = tree.parent[trail.at];
            while (trail.at != 0 && !diff.outermost[trail.at]);
            byCaller[tree.frame[trail.at]] += diff.nodes[trail.call];
            all += diff.nodes[trail.call];
        }
        const auto [caller, one] = *std::ranges::max_element(byCaller, {}, [](const auto& each) {
            return std::pair(each.second.change(), each.first);
        });
        if (raw(caller) == 0 || one.change() < kDominantShare * site.change)
            break;
        std::erase_if(
            trails, [&, kept = caller](const Trail& each) { return tree.frame[each.at] != kept; });
        if (unchangedForOthers(one, {all.base - one.base, all.next - one.next,
                                     std::max(0.0, all.noise - one.noise)})) {
            site.change = one.change();
            for (auto& trail : trails)
                trail.blamed = trail.at;
        }
    }
    site.node = std::ranges::max(trails, {}, [&](const Trail& each) {
                    return diff.nodes[each.call].change();
                }).blamed;
    return site;
}

/// A root frame contains all of the cost, so it is a cause only if the increase is in its self
/// cost.
bool isMereRoot(const CallTree& tree, const StackDiff& diff, const CauseSite& site) {
    if (tree.parent[site.node] != 0 || diff.nodes[site.node].base < 0.9 * diff.nodes[0].base ||
        tree.frame[site.node] != site.spentIn)
        return false;
    double inCallees = 0;
    for (Node node = 1; node < tree.size(); ++node)
        inCallees += tree.parent[node] == site.node ? diff.nodes[node].change() : 0;
    return inCallees > site.change / 2;
}

bool isOffset(const CallTree& tree, const StackDiff& diff, const CauseSite& site) {
    for (auto node = site.node; node != 0;) {
        node = tree.parent[node];
        const auto& caller = diff.of(tree.frame[node]);
        if (caller.change + 3.5 * caller.error < diff.nodes[site.node].change() / 2)
            return true;
    }
    return false;
}

} // namespace

std::optional<CauseSite> findCause(const CallTree& tree, const StackDiff& diff) {
    const auto suspect = mainSuspect(tree, diff);
    if (!suspect)
        return std::nullopt;
    auto site = followCallers(tree, diff, *suspect);
    if (isMereRoot(tree, diff, site))
        return std::nullopt;
    site.offset = isOffset(tree, diff, site);
    return site;
}

std::vector<bool> nodesUnder(const CallTree& tree, FrameId frame) {
    std::vector<bool> under(tree.size());
    for (Node node = 1; node < tree.size(); ++node)
        under[node] = tree.frame[node] == frame || under[tree.parent[node]];
    return under;
}

} // namespace spanfire::analysis
