#include "model/formats/call_graph/call_graph.h"

#include "model/formats/io/refusal.h"

namespace spanfire::formats::call_graph {

void addCosts(Costs& sum, std::span<const std::int64_t> costs) {
    sum.resize(std::max(sum.size(), costs.size()));
    for (std::size_t type = 0; type < costs.size(); ++type)
        sum[type] = checkedSum(sum[type], costs[type]);
}

std::size_t CallGraph::addFunction(data::FunctionId function, data::MappingId mapping) {
    nodes_.push_back({function, mapping});
    return nodes_.size() - 1;
}

void CallGraph::addSelf(std::size_t function, std::int64_t line,
                        std::span<const std::int64_t> costs) {
    auto& self = nodes_[function].self;
    const auto [known, isNew] = selfAt_.try_emplace(std::pair(function, line), self.size());
    if (isNew)
        self.push_back({line});
    addCosts(self[known->second].costs, costs);
}

void CallGraph::addCall(std::size_t caller, std::size_t callee, std::int64_t line,
                        std::span<const std::int64_t> costs) {
    auto& calls = nodes_[caller].calls;
    const auto [known, isNew] = callAt_.try_emplace(std::tuple(caller, callee, line), calls.size());
    if (isNew)
        calls.push_back({callee, line});
    addCosts(calls[known->second].costs, costs);
}

} // namespace spanfire::formats::call_graph
