#pragma once

#include "model/answers/sample_summary.h"
#include "model/query/samples/cost_by_keys.h"

namespace spanfire::answers {

struct BreakdownQuestion {
    query::Selection selection;
    std::vector<std::string> by; ///< With none, the answer lists the keys.
    std::size_t limit = 0;
    std::vector<std::string> beside; ///< More sample types, each a column of the rows.
    bool labelsOnly = false;         ///< List only the keys that are labels of the samples.
};

struct BreakdownAnswer : Answer {
    struct Key {
        std::string name;
        std::int64_t total = 0; ///< Of the samples that have it.
        std::size_t distinct = 0;
        std::vector<query::KeyedCost> heaviest;
        bool isLabel = false;
        bool holdsIds = false; ///< Its values are so many that their costs say little.
    };
    /// Another sample type, under the same selection.
    struct Column {
        SampleSummary summary;
        std::vector<query::Cost> costs; ///< By row.
    };

    SampleSummary summary;
    std::vector<std::string> by;
    std::vector<query::KeyedCost> rows; ///< Those that only another type has come last.
    std::vector<Column> beside;
    std::vector<Key> keys;
};

/// Of the listed keys, the one that most likely tells the samples apart; null if there is none.
const BreakdownAnswer::Key* suggestedKey(const BreakdownAnswer& answer);

Parameters parametersOf(BreakdownQuestion& question);
Result<BreakdownAnswer> ask(const query::Dataset& data, const BreakdownQuestion& question,
                            const Context& context = {});
void writeJson(JsonWriter& json, const BreakdownAnswer& answer);
Page pageOf(const BreakdownAnswer& answer);

} // namespace spanfire::answers
