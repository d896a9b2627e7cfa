// The search takes the function in which the change is sharpest, takes its samples away, and looks
// again. A saving is searched for as an increase from the new side to the base.
#include "model/analysis/compare/cause.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace spanfire::analysis {
namespace {

using query::CallTree;
using query::FrameId;
using query::Node;

/// A callee is preferred to its caller if its sharpness is at least this share of the highest.
constexpr double kNearTie = 0.95;
/// A library function is preferred to one of the program's only if it is twice as sharp.
constexpr double kLibraryDiscount = 0.5;
/// One caller, or several callees together, account for an increase if they have this share of it.
constexpr double kDominantShare = 0.6;
/// Each search is one pass over the suspects' calls. This bounds the time for a rewritten program.
constexpr int kMostSearches = 200;

constexpr auto kNoCall = std::numeric_limits<std::uint32_t>::max();

/// An outermost call of a function that changed significantly.
struct Call {
    Node node = 0;
    std::uint32_t above = kNoCall; ///< The nearest such call among its callers.
    std::uint32_t depth = 0;
    NodeDiff figures; ///< Less what earlier sites took.
};
/// A caller comes before its callees.
using Calls = std::vector<Call>;
/// Positions in `Calls`.
using Picked = std::vector<std::uint32_t>;

enum class Keep { Below, Rest };
enum class Among { All, OwnCode };

/// The calls strictly below the picked ones, or all but those and the picked ones themselves.
Calls cutAt(Calls calls, const Picked& picked, Keep keep) {
    std::vector<bool> isPicked(calls.size());
    std::vector<NodeDiff> taken(calls.size());
    for (const auto at : picked) {
        isPicked[at] = true;
        taken[at] = calls[at].figures;
    }
    for (auto at = calls.size(); at-- > 0;)
        if (calls[at].above != kNoCall)
            taken[calls[at].above] += taken[at];

    Calls kept;
    std::vector<bool> isBelow(calls.size());
    std::vector<std::uint32_t> positions(calls.size(), kNoCall);
    for (std::uint32_t at = 0; at < calls.size(); ++at) {
        auto call = calls[at];
        if (call.above != kNoCall) {
            isBelow[at] = isBelow[call.above] || isPicked[call.above];
            call.above = positions[call.above];
        }
        if (isPicked[at] || isBelow[at] != (keep == Keep::Below))
            continue;
        call.figures -= taken[at];
        positions[at] = static_cast<std::uint32_t>(kept.size());
        kept.push_back(call);
    }
    return kept;
}

NodeDiff sumOf(const Calls& calls, const Picked& picked) {
    NodeDiff sum;
    for (const auto at : picked)
        sum += calls[at].figures;
    return sum;
}

const Call& largestOf(const Calls& calls, const Picked& picked) {
    return calls[std::ranges::max(picked, {},
                                  [&](std::uint32_t at) { return calls[at].figures.change(); })];
}

double sizeOf(const NodeDiff& figures) {
    return std::abs(figures.base) + std::abs(figures.next);
}

/// Whether the parts and the rest of the whole all grew by about the same factor, as when the whole
/// is called more often.
bool grewAlike(const NodeDiff& whole, const std::vector<CauseSite>& parts) {
    constexpr double kClearly = 3;
    constexpr double kLeastExcess = 0.05;
    const double growth = whole.change() / sizeOf(whole);
    const auto standsOut = [&](const NodeDiff& part) {
        const double excess = std::abs(part.change() - growth * sizeOf(part));
        const double variance =
            part.noise * (1 - growth * growth) * (1 - sizeOf(part) / sizeOf(whole));
        return excess > kLeastExcess * whole.change() &&
               excess > kClearly * std::sqrt(std::max(0.0, variance));
    };
    auto rest = whole;
    for (const auto& part : parts)
        rest -= part.figures;
    return !standsOut(rest) && std::ranges::none_of(parts, standsOut, &CauseSite::figures);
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

struct Suspect {
    FrameId frame{};
    NodeDiff figures;
    double largest = 0;      ///< The increase of its call that gained most,
    std::uint32_t depth = 0; ///< and how deep that call is.
    /// Grows with the increase and shrinks with the unchanged work around it, so that it peaks at
    /// the function that holds all of the increase and little else.
    double sharpness = 0;
};

class CauseFinder {
public:
    CauseFinder(const CallTree& tree, const StackDiff& diff, const Ownership& ownership,
                Direction direction, double floor)
        : tree_(tree), diff_(diff), ownership_(ownership), direction_(direction), floor_(floor) {}

    std::vector<CauseSite> run() && {
        auto sites = search(suspectCalls(), Among::All);
        std::ranges::stable_sort(sites, std::greater(),
                                 [](const CauseSite& site) { return site.figures.change(); });
        for (auto& site : sites)
            site.figures = oriented(site.figures);
        return sites;
    }

private:
    NodeDiff oriented(NodeDiff figures) const {
        if (direction_ == Direction::Saving)
            std::swap(figures.base, figures.next);
        return figures;
    }

    Calls suspectCalls() {
        const auto isSuspect = [&](const Change& change) {
            return (direction_ == Direction::Increase ? change.increased() : change.decreased()) &&
                   change.matters(floor_);
        };
        Calls calls;
        if (std::ranges::none_of(diff_.functions, isSuspect))
            return calls;
        std::vector<std::uint32_t> nearest(tree_.size(), kNoCall);
        std::vector<std::uint32_t> depth(tree_.size());
        for (Node node = 1; node < tree_.size(); ++node) {
            depth[node] = depth[tree_.parent[node]] + 1;
            nearest[node] = nearest[tree_.parent[node]];
            if (!diff_.outermost[node] || ownership_.isInPageFault(node) ||
                !isSuspect(diff_.of(tree_.frame[node])))
                continue;
            calls.push_back({node, nearest[node], depth[node], oriented(diff_.nodes[node])});
            nearest[node] = static_cast<std::uint32_t>(calls.size() - 1);
            wholeOf_[tree_.frame[node]] += calls.back().figures;
        }
        return calls;
    }

    std::vector<CauseSite> search(Calls calls, Among among) {
        std::vector<CauseSite> sites;
        while (searchesLeft_ > 0) {
            const auto suspect = sharpest(suspectsIn(calls, among));
            if (!suspect)
                break;
            --searchesLeft_;
            Picked picked;
            for (std::uint32_t at = 0; at < calls.size(); ++at)
                if (tree_.frame[calls[at].node] == suspect->frame)
                    picked.push_back(at);
            for (const auto& site : sitesOf(*suspect, calls, picked))
                addSite(sites, site);
            calls = cutAt(std::move(calls), picked, Keep::Rest);
        }
        return sites;
    }

    void addSite(std::vector<CauseSite>& sites, const CauseSite& site) const {
        const auto known = std::ranges::find(sites, tree_.frame[site.node],
                                             [&](auto& each) { return tree_.frame[each.node]; });
        if (known == sites.end())
            return sites.push_back(site);
        auto both = known->figures;
        both += site.figures;
        if (site.figures.change() > known->figures.change())
            *known = site;
        known->figures = both;
    }

    /// What is left of a function's increase must still pass its test, at the noise of that rest.
    bool stillMatters(FrameId frame, const NodeDiff& rest) const {
        const auto& whole = wholeOf_.at(frame);
        if (rest.noise >= whole.noise)
            return rest.change() > 0;
        const double share = std::sqrt(std::max(0.0, rest.noise) / whole.noise);
        const auto& tested = diff_.of(frame);
        return rest.change() > 0 && Change{.change = rest.change(),
                                           .error = tested.error * share,
                                           .margin = tested.margin * share,
                                           .tested = true}
                                        .matters(floor_);
    }

    std::vector<Suspect> suspectsIn(const Calls& calls, Among among) const {
        std::vector<Suspect> suspects;
        absl::flat_hash_map<FrameId, std::size_t> positions;
        for (const auto& call : calls) {
            if (among == Among::OwnCode && !ownership_.isOwn(tree_.frame[call.node]))
                continue;
            const auto [known, isNew] =
                positions.try_emplace(tree_.frame[call.node], suspects.size());
            auto& suspect =
                isNew ? suspects.emplace_back(Suspect{known->first}) : suspects[known->second];
            suspect.figures += call.figures;
            if (call.figures.change() > suspect.largest) {
                suspect.largest = call.figures.change();
                suspect.depth = call.depth;
            }
        }
        std::erase_if(suspects,
                      [&](auto& each) { return !stillMatters(each.frame, each.figures); });
        for (auto& each : suspects)
            each.sharpness = each.figures.change() * each.figures.change() / sizeOf(each.figures) *
                             (ownership_.isOwn(each.frame) ? 1 : kLibraryDiscount);
        return suspects;
    }

    /// A small new function is sharp, but does not account for a large increase around it.
    std::optional<Suspect> sharpest(std::vector<Suspect> suspects) const {
        double surest = 0;
        for (const auto& each : suspects)
            surest =
                std::max(surest, std::min(each.figures.change(), diff_.of(each.frame).atLeast()));
        std::erase_if(suspects, [&](auto& each) { return each.figures.change() < surest / 3; });
        if (suspects.empty())
            return std::nullopt;
        const double peak = std::ranges::max(suspects, {}, &Suspect::sharpness).sharpness;
        return std::ranges::max(suspects, {}, [&](const Suspect& each) {
            return std::tuple(each.sharpness >= kNearTie * peak, each.depth, each.sharpness);
        });
    }

    /// Narrows `picked` to the calls that the sites account for.
    std::vector<CauseSite> sitesOf(const Suspect& suspect, const Calls& calls, Picked& picked) {
        const bool isOwn = ownership_.isOwn(suspect.frame);
        const bool isRoot = isMereRoot(suspect);
        const auto node = largestOf(calls, picked).node;
        auto parts =
            search(cutAt(calls, picked, Keep::Below), isRoot ? Among::All : Among::OwnCode);
        auto rest = suspect.figures;
        for (const auto& part : parts)
            rest -= part.figures;
        const bool differ = !parts.empty() && !grewAlike(suspect.figures, parts);
        if (isRoot)
            return differ ? parts
                          : std::vector<CauseSite>{{node, suspect.frame, suspect.figures, true}};
        // A handler that holds two separate increases is the cause of neither.
        if (rest.change() <= (1 - kDominantShare) * suspect.figures.change() &&
            (!isOwn || (differ && parts.size() > 1))) {
            if (isOwn && stillMatters(suspect.frame, rest))
                parts.push_back({node, suspect.frame, rest});
            return parts;
        }
        if (!isOwn)
            if (const auto site = blameOwner(calls, picked))
                return {*site};
        return {followCallers(suspect, calls, picked)};
    }

    /// Such a function is a cause only if the increase is in its own code or its library calls.
    bool isMereRoot(const Suspect& suspect) const {
        const auto whole = oriented(diff_.nodes[0]);
        if (suspect.figures.base < kNearlyAllCost * whole.base || whole.base <= 0)
            return false;
        double inCallees = 0;
        for (Node node = 1; node < tree_.size(); ++node) {
            const auto caller = tree_.parent[node];
            const auto owner = ownership_.ownerOf(caller);
            const bool leavesSuspect =
                ownership_.isOwn(suspect.frame)
                    ? ownership_.ownerOf(node) == node && tree_.frame[owner] == suspect.frame
                    : tree_.frame[caller] == suspect.frame;
            if (leavesSuspect && tree_.frame[node] != suspect.frame)
                inCallees += oriented(diff_.nodes[node]).change();
        }
        return inCallees > suspect.figures.change() / 2;
    }

    /// A library function's increase is that of the program's function that called it, unless it is
    /// spread so thinly that no caller's part matters.
    std::optional<CauseSite> blameOwner(const Calls& calls, Picked& picked) const {
        absl::flat_hash_map<FrameId, Picked> byOwner;
        for (const auto at : picked)
            byOwner[tree_.frame[ownership_.ownerOf(calls[at].node)]].push_back(at);
        const auto [owner, its] = *std::ranges::max_element(byOwner, {}, [&](const auto& each) {
            return std::pair(sumOf(calls, each.second).change(), each.first);
        });
        const auto figures = sumOf(calls, its);
        if (owner == FrameId{} || !stillMatters(tree_.frame[calls[its[0]].node], figures))
            return std::nullopt;
        picked = its;
        const auto call = largestOf(calls, picked).node;
        return CauseSite{ownership_.ownerOf(call), tree_.frame[libraryEntry(call)], figures};
    }

    /// People know a library by the function that they call, so this goes up from one of its inner
    /// functions for as long as the increase stays about as sharp.
    Node libraryEntry(Node call) const {
        constexpr double kMostMoreWork = 1.5;
        const double most = kMostMoreWork * sizeOf(diff_.nodes[call]);
        while (tree_.parent[call] != ownership_.ownerOf(call) &&
               sizeOf(diff_.nodes[tree_.parent[call]]) <= most)
            call = tree_.parent[call];
        return call;
    }

    /// Follows the increase from caller to caller. The blame moves up wherever the callee serves
    /// others too, and did not change for them.
    CauseSite followCallers(const Suspect& suspect, const Calls& calls, Picked& picked) const {
        const bool staysInOwnCode = ownership_.isOwn(suspect.frame);
        CauseSite site{largestOf(calls, picked).node, suspect.frame, suspect.figures};
        absl::flat_hash_map<std::uint32_t, Node> reached;
        for (const auto at : picked)
            reached[at] = calls[at].node;
        for (auto followed = picked; followed.size() > 1;) {
            absl::flat_hash_map<FrameId, Picked> byCaller;
            for (const auto at : followed) {
                auto& node = reached[at];
                do
                    node = tree_.parent[node];
                while (node != 0 && (!diff_.outermost[node] ||
                                     (staysInOwnCode && ownership_.ownerOf(node) != node)));
                byCaller[tree_.frame[node]].push_back(at);
            }
            const auto [caller, its] = *std::ranges::max_element(byCaller, {}, [&](auto& each) {
                return std::pair(sumOf(calls, each.second).change(), each.first);
            });
            const auto one = sumOf(calls, its);
            if (caller == FrameId{} || one.change() < kDominantShare * site.figures.change())
                break;
            auto others = sumOf(calls, std::exchange(followed, its));
            others -= one;
            if (unchangedForOthers(one, others)) {
                picked = followed;
                site.figures = one;
                site.node =
                    reached[static_cast<std::uint32_t>(&largestOf(calls, picked) - calls.data())];
            }
        }
        return site;
    }

    const CallTree& tree_;
    const StackDiff& diff_;
    const Ownership& ownership_;
    Direction direction_;
    double floor_;
    absl::flat_hash_map<FrameId, NodeDiff> wholeOf_; ///< The suspects, before anything is taken.
    int searchesLeft_ = kMostSearches;
};

} // namespace

std::vector<CauseSite> findCauses(const CallTree& tree, const StackDiff& diff,
                                  const Ownership& ownership, Direction direction, double floor) {
    return CauseFinder(tree, diff, ownership, direction, floor).run();
}

std::vector<bool> nodesUnder(const CallTree& tree, FrameId frame) {
    std::vector<bool> under(tree.size());
    for (Node node = 1; node < tree.size(); ++node)
        under[node] = tree.frame[node] == frame || under[tree.parent[node]];
    return under;
}

} // namespace spanfire::analysis
