#pragma once

#include "model/answers/function_ref.h"
#include "model/answers/sample_summary.h"

namespace spanfire::answers {

struct TopQuestion {
    query::Selection selection;
    query::Rank rank = query::Rank::BySelf;
    std::size_t limit = 20;
};

struct TopAnswer : Answer {
    struct Row {
        FunctionRef function;
        std::int64_t self = 0;
        std::int64_t total = 0;
    };

    SampleSummary summary;
    std::vector<Row> rows;
};

Parameters parametersOf(TopQuestion& question);
Result<TopAnswer> ask(const query::Dataset& data, const TopQuestion& question,
                      const Context& context = {});
void writeJson(JsonWriter& json, const TopAnswer& answer);
Page pageOf(const TopAnswer& answer);

} // namespace spanfire::answers
