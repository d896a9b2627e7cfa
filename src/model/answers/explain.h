#pragma once

#include "model/analysis/explain/findings.h"
#include "model/answers/answer.h"

namespace spanfire::answers {

struct ExplainQuestion {
    query::Selection selection;
    std::string endpoint{analysis::kDefaultEndpoint};
};

struct ExplainAnswer : Answer {
    std::vector<analysis::Finding> findings;
    /// For the commands that show the evidence.
    std::vector<std::string> sources;
    query::Selection selection;
};

Parameters parametersOf(ExplainQuestion& question);
Result<ExplainAnswer> ask(const query::Dataset& data, const ExplainQuestion& question,
                          const Context& context = {});
void writeJson(JsonWriter& json, const ExplainAnswer& answer);
Page pageOf(const ExplainAnswer& answer);
/// A report with headings, in place of the page.
std::string toMarkdown(const ExplainAnswer& answer);

} // namespace spanfire::answers
