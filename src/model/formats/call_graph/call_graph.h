#pragma once

#include "model/data/batch.h"
#include "model/data/dictionary_builder.h"
#include "model/formats/io/building.h"

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <vector>

namespace spanfire::formats::call_graph {

/// A value for each type of the profile. Those left out at the end are zero.
using Costs = std::vector<std::int64_t>;

struct SelfCost {
    std::int64_t line = 0;
    Costs costs;
};

/// All calls from one line to one function, with all that they cost.
struct Call {
    std::size_t callee = 0;
    std::int64_t line = 0;
    Costs costs;
};

struct Node {
    data::FunctionId function{};
    data::MappingId mapping{};
    std::vector<SelfCost> self;
    std::vector<Call> calls;
    Costs total; ///< Empty unless the file states it.
};

/// What callgrind, pstats and stackprof record instead of stacks: each function's own cost, and
/// the cost of each pair of caller and callee.
class CallGraph {
public:
    std::size_t addFunction(data::FunctionId function, data::MappingId mapping = {});
    /// Costs of the same line add up.
    void addSelf(std::size_t function, std::int64_t line, std::span<const std::int64_t> costs);
    void addCall(std::size_t caller, std::size_t callee, std::int64_t line,
                 std::span<const std::int64_t> costs);
    void setTotal(std::size_t function, Costs costs) { nodes_[function].total = std::move(costs); }

    const std::vector<Node>& nodes() const { return nodes_; }

private:
    std::vector<Node> nodes_;
    /// Positions in a node's lists, by the first two or three arguments that added them.
    absl::flat_hash_map<std::pair<std::size_t, std::int64_t>, std::size_t> selfAt_;
    absl::flat_hash_map<std::tuple<std::size_t, std::size_t, std::int64_t>, std::size_t> callAt_;
};

/// Adds `costs` to `sum`, which grows to hold them.
void addCosts(Costs& sum, std::span<const std::int64_t> costs);

/// A batch with one profile, whose stacks are estimates and which says so. Each function's own cost
/// is exact, and is divided among its callers by what their calls cost:
///
///     a calls c for 30    c has 20 itself,       a;c 15    a;c;d 15
///     b calls c for 10    and calls d for 20     b;c  5    b;c;d  5
///
/// A call that closes a cycle is left out, and its cost goes to the callee's other callers.
data::Batch estimateStacks(const CallGraph& graph, std::span<const TypeName> types,
                           data::DictionaryBuilder& builder);

} // namespace spanfire::formats::call_graph
