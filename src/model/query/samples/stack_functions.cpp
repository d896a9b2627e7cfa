#include "model/query/samples/stack_functions.h"

#include "model/base/prefetch.h"

namespace spanfire::query {
namespace {

/// A node of the dictionary's stack tree. In each member, zero means none.
struct StoredBranch {
    std::uint32_t firstChild = 0;
    std::uint32_t nextSibling = 0;
    std::uint32_t cost = 0; ///< A position in the costs, from 1.
    FrameId onlyFrame{};    ///< Unless functions are inlined here.
};

/// By stack id. Only stacks that have a cost, or a descendant with one, are joined to their
/// parents.
std::vector<StoredBranch> branchesOf(const Dataset& data, std::span<const StackCost> costs) {
    const auto& dictionary = data.dictionary();
    const auto& frames = data.frames();
    std::vector<StoredBranch> branches(dictionary.count<data::StackId>());
    for (std::uint32_t at = 0; at < costs.size(); ++at)
        branches[raw(costs[at].stack)].cost = at + 1;
    for (auto at = static_cast<std::uint32_t>(branches.size()); at-- > 1;) {
        auto& branch = branches[at];
        if (branch.cost == 0 && branch.firstChild == 0)
            continue;
        const auto& node = dictionary[data::StackId{at}];
        branch.nextSibling = std::exchange(branches[raw(node.parent)].firstChild, at);
        // Looked up here, where cache misses overlap. The depth-first walk would wait for each.
        const auto own = frames.of(node.location);
        branch.onlyFrame = own.size() == 1 ? own.front() : FrameId{};
    }
    return branches;
}

/// Follows a depth-first walk. A function's total is the cost visited while it is on the path.
class FunctionSums {
public:
    explicit FunctionSums(std::size_t frames) : functions_(frames), selves_(frames) {}

    void enter(std::span<const FrameId> frames) {
        for (const auto frame : frames)
            if (auto& function = functions_[raw(frame)]; function.onPath++ == 0)
                function.total += negated_;
    }

    void meet(FrameId leaf, const Cost& cost) {
        selves_[raw(leaf)] += cost;
        met_ += cost;
        negated_ = {wrappingAdd(~met_.value, 1), wrappingAdd(~met_.samples, 1)};
    }

    void leave(std::span<const FrameId> frames) {
        for (const auto frame : frames)
            if (auto& function = functions_[raw(frame)]; --function.onPath == 0)
                function.total += met_;
    }

    std::vector<FunctionRow> rows() const {
        std::vector<FunctionRow> all;
        all.reserve(functions_.size());
        for (std::uint32_t at = 0; at < functions_.size(); ++at)
            all.push_back({FrameId{at}, selves_[at], functions_[at].total});
        return all;
    }

private:
    struct Function {
        Cost total;
        std::uint32_t onPath = 0;
    };

    std::vector<Function> functions_;
    std::vector<Cost> selves_;
    Cost met_;
    Cost negated_; ///< Of `met_`.
};

} // namespace

std::vector<FunctionRow> sumByFunction(const Dataset& data, std::span<const StackCost> costs) {
    const auto& dictionary = data.dictionary();
    const auto& frames = data.frames();
    const auto branches = branchesOf(data, costs);
    FunctionSums sums(frames.size());
    std::vector<std::pair<std::span<const FrameId>, std::uint32_t>> path; // With next siblings.
    for (auto next = branches[0].firstChild; next != 0;) {
        const auto& branch = branches[next];
        prefetch(&branches[branch.nextSibling]);
        const auto own = branch.onlyFrame != FrameId{}
                             ? std::span(&branch.onlyFrame, 1)
                             : frames.of(dictionary[data::StackId{next}].location);
        sums.enter(own);
        if (branch.cost != 0)
            sums.meet(own.back(), costs[branch.cost - 1].cost);
        path.emplace_back(own, branch.nextSibling);
        for (next = branch.firstChild; next == 0 && !path.empty(); path.pop_back()) {
            sums.leave(path.back().first);
            next = path.back().second;
        }
    }
    return sums.rows();
}

} // namespace spanfire::query
