#include "model/answers/function_cost.h"

namespace spanfire::answers {

Result<FunctionCost> functionCost(const query::Dataset& data, const query::Selection& selection,
                                  const query::SampleSet& samples, const query::FunctionRow& row,
                                  std::stop_token stop) {
    const auto summary = summarize(data, selection, samples, stop);
    SPANFIRE_TRY(summary);
    FunctionCost cost{*summary, FunctionRefs(data).of(row.frame), row.self.value, row.total.value};
    if (!summary->isEmpty && row.total == query::Cost{})
        cost.summary.addNote(
            fmt::format("No selected sample has {} on its stack.", cost.function.label));
    return cost;
}

void writeJson(JsonWriter& json, const FunctionCost& cost) {
    writeJson(json, cost.summary);
    writeJson(json.key("function").beginObject(), cost.function);
    json.field("self", cost.self).field("total", cost.total).endObject();
}

Paragraph paragraphOf(const FunctionCost& cost) {
    const auto& summary = cost.summary;
    auto paragraph = paragraphOf(summary);
    if (cost.total != 0 || cost.self != 0)
        paragraph.lines.push_back(fmt::format(
            "{}: {} total ({}), {} self ({})", cost.function.label, summary.format(cost.total),
            summary.share(cost.total), summary.format(cost.self), summary.share(cost.self)));
    return paragraph;
}

} // namespace spanfire::answers
