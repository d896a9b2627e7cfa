#pragma once

#include "model/answers/function_ref.h"
#include "model/answers/sample_summary.h"

namespace spanfire::answers {

/// What the answers about one function start with.
struct FunctionCost {
    SampleSummary summary;
    FunctionRef function;
    std::int64_t self = 0;
    std::int64_t total = 0;
};

Result<FunctionCost> functionCost(const query::Dataset& data, const query::Selection& selection,
                                  const query::SampleSet& samples, const query::FunctionRow& row,
                                  std::stop_token stop);
void writeJson(JsonWriter& json, const FunctionCost& cost);
Paragraph paragraphOf(const FunctionCost& cost);

} // namespace spanfire::answers
