#pragma once

#include "model/answers/sample_summary.h"
#include "model/query/samples/cost_by_keys.h"

namespace spanfire::answers {

struct BreakdownQuestion {
    query::Selection selection;
    std::vector<std::string> by; ///< With none, the answer lists the keys.
    std::size_t limit = 0;
};

struct BreakdownAnswer : Answer {
    struct Key {
        std::string name;
        std::int64_t total = 0; ///< Of the samples that have it.
        std::size_t distinct = 0;
        std::vector<query::KeyedCost> heaviest;
    };

    SampleSummary summary;
    std::vector<std::string> by;
    std::vector<query::KeyedCost> rows;
    std::vector<Key> keys;
};

Parameters parametersOf(BreakdownQuestion& question);
Result<BreakdownAnswer> ask(const query::Dataset& data, const BreakdownQuestion& question,
                            const Context& context = {});
void writeJson(JsonWriter& json, const BreakdownAnswer& answer);
Page pageOf(const BreakdownAnswer& answer);

} // namespace spanfire::answers
