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
    Cost total;         ///< Counts a sample once, however often the line is on its stack.
    FrameId function{}; ///< One that has this line.
    std::int64_t functionStart = 0; ///< That function's first line; zero where none is given.
};

struct FunctionCosts {
    Cost self;
    Cost total;
    std::vector<LineCost> lines; ///< By file and line.
    bool byTicks = false;        ///< Some are from a V8 profile; see `kTicksNote`.
};

inline constexpr std::string_view kTicksNote =
    "V8 counts lines over the whole profile, so self cost is divided by those counts. It does not "
    "say from which line a call was made, so the cost of callees is on no line.";

/// Where in a function the samples were. The set must have its tree and have kept its samples.
Result<FunctionCosts> lineCosts(const Dataset& data, const SampleSet& samples, FrameId function,
                                std::stop_token stop = {});
/// The same for several functions together, such as those of one file. `wanted` is by frame.
Result<FunctionCosts> lineCosts(const Dataset& data, const SampleSet& samples,
                                const std::vector<bool>& wanted, std::stop_token stop = {});

} // namespace spanfire::query
