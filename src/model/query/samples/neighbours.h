#pragma once

#include "model/query/samples/call_tree.h"

namespace spanfire::query {

/// A function's direct callers and callees, as pprof's `peek` gives them: a sample counts once for
/// each, and a function that calls itself is not its own neighbour. The largest total comes first.
struct Neighbours {
    FunctionRow function;
    std::vector<FunctionRow> callers; ///< `total` is what went through that call.
    std::vector<FunctionRow> callees;
};

Neighbours neighboursOf(const CallTree& tree, const Frames& frames, FrameId function);

} // namespace spanfire::query
