#include "model/query/samples/neighbours.h"

namespace spanfire::query {

Neighbours neighboursOf(const CallTree& tree, const Frames& frames, FrameId function) {
    // Each node is renamed to the caller or callee that it stands for, so that `functionRows` sums
    // the calls.
    auto renamed = tree;
    const auto rowsNamedBy = [&](const auto& nameOfCall) {
        for (Node node = 1; node < tree.size(); ++node)
            renamed.frame[node] = nameOfCall(tree.frame[tree.parent[node]], tree.frame[node]);
        auto rows = functionRows(renamed, frames, Rank::ByTotal);
        std::erase_if(rows, [](const FunctionRow& row) { return row.frame == FrameId{}; });
        return rows;
    };
    const auto own =
        rowsNamedBy([&](FrameId, FrameId to) { return to == function ? to : FrameId{}; });
    return {own.empty() ? FunctionRow{function} : own[0],
            rowsNamedBy([&](FrameId from, FrameId to) {
                return to == function && from != to ? from : FrameId{};
            }),
            rowsNamedBy([&](FrameId from, FrameId to) {
                return from == function && from != to ? to : FrameId{};
            })};
}

} // namespace spanfire::query
