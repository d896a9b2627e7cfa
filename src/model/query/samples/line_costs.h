#pragma once

#include "model/query/samples/samples.h"

#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::query {

struct LineCost {
    std::string file;
    std::int64_t line = 0; ///< Zero where the profile gives none.
    Cost self;
    Cost total; ///< Counts a sample once, however often the line is on its stack.
};

struct FunctionCosts {
    Cost self;
    Cost total;
    std::vector<LineCost> lines; ///< By file and line.
};

/// Where in a function the samples were. The set must have its tree and have kept its samples.
Result<FunctionCosts> lineCosts(const Dataset& data, const SampleSet& samples, FrameId function,
                                std::stop_token stop = {});

} // namespace spanfire::query
