#pragma once

#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"

#include <span>
#include <vector>

namespace spanfire::query {

struct StackCost {
    data::StackId stack{};
    Cost cost;
};

/// The rows that the call tree of these distinct stacks would give, not yet ranked. It walks the
/// dictionary's own tree instead of building one, so its time depends on the size of that.
std::vector<FunctionRow> sumByFunction(const Dataset& data, std::span<const StackCost> costs);

} // namespace spanfire::query
