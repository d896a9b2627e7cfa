#include "model/answers/top.h"

namespace spanfire::answers {

Parameters parametersOf(TopQuestion& question) {
    const auto setRank = [&question](std::string_view text) -> Result<void> {
        if (text != "self" && text != "total")
            return fail(Errc::Usage, "'{}' is not self or total", text);
        question.rank = text == "self" ? query::Rank::BySelf : query::Rank::ByTotal;
        return {};
    };
    return {
        {"--by", Parameter::Kind::Text, "self|total", "What to rank by; self by default", setRank},
        limitParameter(question.limit, "functions")};
}

Result<TopAnswer> ask(const query::Dataset& data, const TopQuestion& question,
                      const Context& context) {
    auto samples =
        query::selectSamples(data, question.selection, {.functions = question.rank}, context.stop);
    SPANFIRE_TRY(samples);
    const auto summary = summarize(data, question.selection, *samples, context.stop);
    SPANFIRE_TRY(summary);
    TopAnswer answer{.summary = *summary};
    if (!summary->isEmpty && samples->functions.empty() && samples->kind == query::Kind::Cumulative)
        answer.summary.addNote("Nothing changed between the first reading and the last.");
    answer.limitRows(samples->functions, question.limit, "function");
    FunctionRefs refs(data);
    for (const auto& row : samples->functions)
        answer.rows.push_back({refs.of(row.frame), row.self.value, row.total.value});
    return answer;
}

void writeJson(JsonWriter& json, const TopAnswer& answer) {
    writeJson(json, answer.summary);
    json.key("functions").beginArray();
    for (const auto& row : answer.rows) {
        writeJson(json.beginObject(), row.function);
        json.field("self", row.self).field("total", row.total).endObject();
    }
    json.endArray();
}

Page pageOf(const TopAnswer& answer) {
    const auto& summary = answer.summary;
    Table table({{"SELF", kRight}, {"%", kRight}, {"TOTAL", kRight}, {"%", kRight}, {"FUNCTION"}});
    for (const auto& row : answer.rows)
        table.add({summary.format(row.self), summary.share(row.self), summary.format(row.total),
                   summary.share(row.total), std::string(row.function.label)});
    addPlaces(table, answer.rows);
    return {paragraphOf(summary), std::move(table)};
}

} // namespace spanfire::answers
