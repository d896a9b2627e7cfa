#pragma once

#include "model/answers/function_cost.h"

namespace spanfire::answers {

struct CallsQuestion {
    query::Selection selection;
    std::string function;
    std::size_t limit = 0;
};

struct CallsAnswer : Answer {
    struct Row {
        FunctionRef function;
        std::int64_t total = 0; ///< Of the samples that went through this call.
    };

    FunctionCost cost;
    std::vector<Row> callers;
    std::vector<Row> callees;
};

Parameters parametersOf(CallsQuestion& question);
Result<CallsAnswer> ask(const query::Dataset& data, const CallsQuestion& question,
                        const Context& context = {});
void writeJson(JsonWriter& json, const CallsAnswer& answer);
Page pageOf(const CallsAnswer& answer);

} // namespace spanfire::answers
