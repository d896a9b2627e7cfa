#include "model/base/units.h"
#include "model/data/estimated_stacks.h"
#include "model/formats/call_graph/call_graph.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spanfire::formats::call_graph {
namespace {

using namespace data;

/// The paths through a graph can be exponentially many. One with less than this share of the whole
/// joins the costliest path that ends in the same call; so do all, once there are too many.
constexpr double kSmallestShare = 1e-5;
constexpr std::size_t kMostPaths = 200'000;

std::int64_t costOf(const Costs& costs, std::size_t type) {
    return type < costs.size() ? costs[type] : 0;
}

/// Memory that a call frees is a negative cost, which says nothing of how to divide others.
double weightOf(const Costs& costs, std::size_t type) {
    return static_cast<double>(std::max<std::int64_t>(costOf(costs, type), 0));
}

/// The rows of the profile, one for each stack.
class StackRows {
public:
    explicit StackRows(Profile& profile) : samples_(profile.samples) {}

    /// Each line of a function is divided among each of its paths, for each type.
    void countStep() {
        if (++steps_ > kMaxEstimatedValues)
            refuse(Errc::TooLarge,
                   "its lines, calls and events give more values than the limit of {}",
                   formatCount(kMaxEstimatedValues));
    }

    void add(StackId stack, std::size_t type, std::int64_t cost) {
        const auto [known, isNew] = rows_.try_emplace(stack, samples_.size());
        if (isNew) {
            samples_.stack.push_back(stack);
            samples_.attributes.emplace_back();
            samples_.link.push_back(0);
            for (auto& column : samples_.values)
                column.push_back(0);
        }
        auto& value = samples_.values[type][known->second];
        value = checkedSum(value, cost);
    }

private:
    Samples& samples_;
    std::int64_t steps_ = 0;
    absl::flat_hash_map<StackId, std::size_t> rows_;
};

/// Estimates the stacks of one type.
class Estimate {
public:
    Estimate(const CallGraph& graph, std::size_t type, DictionaryBuilder& builder)
        : nodes_(graph.nodes()), type_(type), builder_(builder), flows_(nodes_.size()) {
        measure();
        sortCallersFirst();
    }

    void addTo(StackRows& rows) {
        for (const auto function : order_)
            for (const auto& call : nodes_[function].calls)
                if (closesCycle(function, call))
                    noteCycle(function, call);
                else
                    flows_[call.callee].kept += weightOf(call.costs, type_);
        for (const auto function : order_) {
            auto paths = std::move(flows_[function].paths);
            const auto& flow = flows_[function];
            if (flow.entry > 0 || paths.empty())
                paths.push_back({{}, paths.empty() ? 1 : flow.entry / (flow.entry + flow.kept)});
            std::ranges::stable_sort(paths, std::greater(), &Path::share);
            for (const auto& call : nodes_[function].calls)
                if (!closesCycle(function, call))
                    extend(paths, function, call);
            for (const auto& self : nodes_[function].self)
                divide(paths, function, self, rows);
        }
    }

    /// Empty if no call that matters was left out.
    std::string cycleWarning() const {
        if (cycleCost_ <= whole_ / 100)
            return {};
        const auto nameOf = [&](std::size_t function) {
            const auto& dictionary = builder_.dictionary();
            return excerpt(dictionary[dictionary[nodes_[function].function].name]);
        };
        return fmt::format("functions call each other in a cycle, such as {} and {}; the totals of "
                           "functions in and around a cycle are only approximate",
                           nameOf(cycle_.first), nameOf(cycle_.second));
    }

private:
    /// The callers above a function, and how much of its cost lies below them.
    struct Path {
        StackId callers{};
        double share = 0;
    };

    struct Flow {
        double called = 0; ///< The cost of all calls to it from other functions,
        double kept = 0;   ///< of those that close no cycle,
        double entry = 0;  ///< and what is left of its total: its cost as a root.
        std::size_t rank = 0;
        std::vector<Path> paths;
    };

    void measure() {
        std::vector<double> totals(nodes_.size());
        for (std::size_t at = 0; at < nodes_.size(); ++at) {
            for (const auto& self : nodes_[at].self)
                totals[at] += weightOf(self.costs, type_);
            whole_ += totals[at];
            for (const auto& call : nodes_[at].calls)
                if (call.callee != at) {
                    totals[at] += weightOf(call.costs, type_);
                    flows_[call.callee].called += weightOf(call.costs, type_);
                }
            if (!nodes_[at].total.empty())
                totals[at] = weightOf(nodes_[at].total, type_);
        }
        // A smaller rest is rounding, or the profiler's own work between two readings of its clock.
        constexpr double kSmallestEntry = 0.01;
        for (std::size_t at = 0; at < nodes_.size(); ++at)
            if (const auto rest = totals[at] - flows_[at].called;
                rest > kSmallestEntry * totals[at])
                flows_[at].entry = rest;
    }

    /// A depth-first search from the roots that takes the costliest call first, so that the calls
    /// which close cycles are those that lead back up.
    void sortCallersFirst() {
        std::vector<std::size_t> starts(nodes_.size());
        std::iota(starts.begin(), starts.end(), 0);
        std::ranges::stable_sort(starts, {}, [&](std::size_t at) {
            return std::pair(flows_[at].entry, flows_[at].called);
        });
        struct Step {
            std::size_t function;
            bool isLeaving;
        };
        std::vector<Step> steps;
        steps.reserve(starts.size());
        for (const auto start : starts)
            steps.push_back({start, false});
        std::vector<bool> seen(nodes_.size());
        std::vector<const Call*> calls;
        while (!steps.empty()) {
            const auto [function, isLeaving] = steps.back();
            steps.pop_back();
            if (isLeaving)
                order_.push_back(function);
            if (seen[function])
                continue;
            seen[function] = true;
            steps.push_back({function, true});
            calls.clear();
            for (const auto& call : nodes_[function].calls)
                if (weightOf(call.costs, type_) > 0)
                    calls.push_back(&call);
            std::ranges::stable_sort(calls, {},
                                     [&](const Call* call) { return costOf(call->costs, type_); });
            for (const auto* call : calls)
                steps.push_back({call->callee, false});
        }
        std::ranges::reverse(order_);
        for (std::size_t rank = 0; rank < order_.size(); ++rank)
            flows_[order_[rank]].rank = rank;
    }

    bool closesCycle(std::size_t caller, const Call& call) const {
        return flows_[call.callee].rank <= flows_[caller].rank;
    }

    void noteCycle(std::size_t caller, const Call& call) {
        if (const auto cost = weightOf(call.costs, type_);
            call.callee != caller && cost > cycleCost_) {
            cycleCost_ = cost;
            cycle_ = {caller, call.callee};
        }
    }

    LocationId locationOf(std::size_t function, std::int64_t line) {
        const Line only{nodes_[function].function, line};
        return builder_.intern(Location{.mapping = nodes_[function].mapping,
                                        .lines = builder_.intern(std::span(&only, 1))});
    }

    /// Gives the callee the caller's paths, each one frame longer.
    void extend(const std::vector<Path>& paths, std::size_t caller, const Call& call) {
        const auto cost = weightOf(call.costs, type_);
        if (cost == 0)
            return;
        auto& callee = flows_[call.callee];
        const auto share = cost / (callee.entry + callee.kept);
        const auto location = locationOf(caller, call.line);
        const auto costliest = callee.paths.size();
        callee.paths.push_back({builder_.intern(StackNode{paths[0].callers, location}), share});
        for (const auto& path : std::span(paths).subspan(1)) {
            if (path.share * cost < kSmallestShare * whole_ || ++pathCount_ > kMostPaths)
                break;
            callee.paths.push_back(
                {builder_.intern(StackNode{path.callers, location}), path.share * share});
            callee.paths[costliest].share -= path.share * share;
        }
    }

    /// In whole numbers that add up to the cost.
    void divide(const std::vector<Path>& paths, std::size_t function, const SelfCost& self,
                StackRows& rows) {
        const auto cost = costOf(self.costs, type_);
        const auto location = locationOf(function, self.line);
        std::int64_t given = 0;
        long double share = 0;
        for (std::size_t at = 0; given != cost; ++at) {
            rows.countStep();
            share += std::max(paths[at].share, 0.0);
            const auto exact = share * static_cast<long double>(cost);
            const auto due = at + 1 == paths.size() || share >= 1 ? cost : std::llround(exact);
            if (due != given)
                rows.add(builder_.intern(StackNode{paths[at].callers, location}), type_,
                         due - given);
            given = due;
        }
    }

    const std::vector<Node>& nodes_;
    std::size_t type_;
    DictionaryBuilder& builder_;
    std::vector<Flow> flows_;
    std::vector<std::size_t> order_;
    double whole_ = 0;
    std::size_t pathCount_ = 0;
    double cycleCost_ = 0;                      ///< Of the costliest call that closes a cycle,
    std::pair<std::size_t, std::size_t> cycle_; ///< which has this caller and callee.
};

} // namespace

Batch estimateStacks(const CallGraph& graph, std::span<const TypeName> types,
                     DictionaryBuilder& builder) {
    auto profile = newProfile(builder, types);
    profile.defaultType = profile.types.front().type;
    std::vector<std::string> notes{std::string(kEstimatedStacksComment)};
    StackRows rows(profile);
    for (std::size_t type = 0; type < types.size(); ++type) {
        Estimate estimate(graph, type, builder);
        estimate.addTo(rows);
        if (auto warning = estimate.cycleWarning(); !warning.empty() && notes.size() == 1)
            notes.push_back(std::move(warning));
    }
    for (const auto& note : notes)
        profile.comments.push_back(builder.intern(note));
    auto batch = batchOf(builder, std::move(profile));
    batch.warnings = std::move(notes);
    return batch;
}

} // namespace spanfire::formats::call_graph
