#pragma once

#include "model/analysis/compare/diff.h"
#include "model/answers/function_ref.h"

namespace spanfire::answers {

struct DiffQuestion {
    query::Selection selection;
    query::Selection base; ///< With neither side set, they are chosen as `--help` says.
    query::Selection next;
    analysis::DiffOptions options;
    std::size_t limit = 20;
    bool failOnRegression = false;
};

struct DiffAnswer : Answer {
    struct Row : analysis::FunctionChange {
        FunctionRef function;
    };

    analysis::Diff diff;
    std::vector<Row> functions; ///< The first of `diff.functions`.
    std::vector<analysis::OperationChange> operations;
};

Parameters parametersOf(DiffQuestion& question);
Result<DiffAnswer> ask(const query::Dataset& data, const DiffQuestion& question,
                       const Context& context = {});
void writeJson(JsonWriter& json, const DiffAnswer& answer);
Page pageOf(const DiffAnswer& answer);

} // namespace spanfire::answers
