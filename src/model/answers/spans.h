#pragma once

#include "model/answers/answer.h"
#include "model/query/spans/spans.h"

namespace spanfire::answers {

struct SpansQuestion {
    query::Selection selection;
    std::size_t limit = 20;
};

struct SpansAnswer : Answer {
    const query::Dataset* data = nullptr;
    const query::TypeEntry* type = nullptr; ///< Null if there are no profiles.
    std::vector<query::SpanRow> rows;       ///< Slowest first.
};

Parameters parametersOf(SpansQuestion& question);
Result<SpansAnswer> ask(const query::Dataset& data, const SpansQuestion& question,
                        const Context& context = {});
void writeJson(JsonWriter& json, const SpansAnswer& answer);
Page pageOf(const SpansAnswer& answer);

} // namespace spanfire::answers
