#pragma once

#include "model/analysis/compare/diff.h"
#include "model/answers/function_ref.h"

namespace spanfire::answers {

/// When a diff fails, as a step of a build.
struct Gating {
    bool failsOnRegression = false;
    bool failsIfUndecided = false;
    std::optional<double> threshold; ///< The increase that is allowed, as a share of the base.

    bool isAsked() const { return failsOnRegression || failsIfUndecided; }
};

struct DiffQuestion {
    query::Selection selection;
    query::Selection base; ///< With neither side set, they are chosen as `--help` says.
    query::Selection next;
    analysis::Scaling scaling;
    analysis::DiffOptions options;
    std::size_t limit = 20;
    Gating gating;
};

struct DiffAnswer : Answer {
    struct Row : analysis::FunctionChange {
        FunctionRef function;
    };

    analysis::Diff diff;
    Gating gating;
    std::vector<Row> functions; ///< The first of `diff.functions`.
    std::vector<analysis::OperationChange> operations;
};

Parameters parametersOf(DiffQuestion& question);
Result<DiffAnswer> ask(const query::Dataset& data, const DiffQuestion& question,
                       const Context& context = {});
void writeJson(JsonWriter& json, const DiffAnswer& answer);
Page pageOf(const DiffAnswer& answer);
/// A summary for a pull request.
std::string toMarkdown(const DiffAnswer& answer);
/// The table of functions.
std::string toCsv(const DiffAnswer& answer);

/// The answer for a diff that has been made, with all of its rows.
DiffAnswer answerOf(const query::Dataset& data, analysis::Diff diff);

} // namespace spanfire::answers
