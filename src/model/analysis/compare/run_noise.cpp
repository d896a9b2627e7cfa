#include "model/analysis/compare/run_noise.h"

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

/// The same as `kRunDeviation` for stacks with none of the program's code: a compiler's or a
/// collector's threads.
constexpr double kBackgroundDeviation = 0.25;
/// And for a library's function. Inlining moves time in and out of it, and its one kind of work
/// feels a busy neighbour more, or less, than the program's mix does.
constexpr double kLibraryDeviation = 0.12;

/// By frame: the part of a function's cost in stacks that have none of the program's code.
std::vector<NodeDiff> backgroundCosts(const StackDiff& diff, const query::CallTree& tree,
                                      const Ownership& ownership) {
    std::vector<NodeDiff> functions(diff.functions.size());
    if (!ownership.hasOwnCode())
        return functions;
    std::vector<NodeDiff> inOwnCode(tree.size());
    for (auto node = static_cast<query::Node>(tree.size()); node-- > 0;) {
        if (ownership.ownerOf(node) != 0) {
            inOwnCode[node] = diff.nodes[node];
        } else if (node == 0 || diff.outermost[node]) {
            functions[raw(tree.frame[node])] += diff.nodes[node];
            functions[raw(tree.frame[node])] -= inOwnCode[node];
        }
        if (node > 0)
            inOwnCode[tree.parent[node]] += inOwnCode[node];
    }
    return functions;
}

} // namespace

void allowForSeparateRuns(StackDiff& diff, const query::CallTree& tree, const Ownership& ownership,
                          const SeparateRuns& runs) {
    const auto square = [](double x) { return x * x; };
    const auto background = backgroundCosts(diff, tree, ownership);
    for (std::size_t frame = 0; frame < diff.functions.size(); ++frame) {
        auto& function = diff.functions[frame];
        if (function.error == 0)
            continue;
        // These deviations are factors, so they say nothing against a function that is new.
        const auto& other = background[frame];
        const bool isLibrary = frame > 0 && ownership.hasOwnCode() &&
                               !ownership.isOwn(query::FrameId{static_cast<std::uint32_t>(frame)});
        const double deviation = isLibrary ? kLibraryDeviation : kRunDeviation;
        const double variance =
            square(function.error) +
            std::abs(function.base * function.next) *
                (square(runs.scaleError) + (runs.isTime ? square(deviation) : 0)) +
            std::abs(other.base * other.next) * (runs.isTime ? square(kBackgroundDeviation) : 0);
        // Compiling and timers cost the same however much work is done, so scaling distorts them.
        const double distortion = std::max(std::abs(other.base), std::abs(other.next)) *
                                  (1 - std::min(runs.scale, 1 / runs.scale));
        function.margin = function.margin / function.error * std::sqrt(variance) + distortion;
        function.error = std::sqrt(variance);
    }
}

} // namespace spanfire::analysis
