#pragma once

#include "model/analysis/explain/findings.h"
#include "model/answers/answer.h"

namespace spanfire::answers {

struct ExplainQuestion {
    query::Selection selection;
    analysis::ExplainOptions options;
};

struct ExplainAnswer : Answer {
    std::vector<analysis::Finding> findings;
    std::size_t omitted = 0; ///< How many more there are beyond the limit.
    /// For the commands that show the evidence.
    std::vector<std::string> sources;
    query::Selection selection;
    std::optional<std::int64_t> sinceNs;
};

Parameters parametersOf(ExplainQuestion& question);
Result<ExplainAnswer> ask(const query::Dataset& data, const ExplainQuestion& question,
                          const Context& context = {});
void writeJson(JsonWriter& json, const ExplainAnswer& answer);
Page pageOf(const ExplainAnswer& answer);
/// A report with headings, in place of the page.
std::string toMarkdown(const ExplainAnswer& answer);

} // namespace spanfire::answers
