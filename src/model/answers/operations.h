#pragma once

#include "model/analysis/operation_table.h"
#include "model/answers/answer.h"

namespace spanfire::answers {

struct OperationsQuestion {
    query::Selection selection;
    std::size_t limit = 0;
};

struct OperationsAnswer : Answer {
    const query::SampleType* type = nullptr;  ///< Null if there are no profiles.
    std::vector<analysis::OperationRow> rows; ///< The largest cost first, then the most time.
    bool hasSpans = false;                    ///< Selected or not.
};

Parameters parametersOf(OperationsQuestion& question);
Result<OperationsAnswer> ask(const query::Dataset& data, const OperationsQuestion& question,
                             const Context& context = {});
void writeJson(JsonWriter& json, const OperationsAnswer& answer);
Page pageOf(const OperationsAnswer& answer);

} // namespace spanfire::answers
