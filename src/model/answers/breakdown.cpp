#include "model/answers/breakdown.h"

#include <algorithm>
#include <cmath>

namespace spanfire::answers {
namespace {

/// Keys that cover most of the cost come first, and among them those with several values.
Result<void> listKeys(BreakdownAnswer& answer, const query::CostByKeys& costs, std::size_t limit,
                      const std::stop_token& stop) {
    constexpr std::size_t kMostKeys = 500; // Each takes a pass over the samples.
    constexpr std::size_t kHeaviestValues = 5;
    auto names = costs.keys();
    if (names.size() > kMostKeys) {
        answer.summary.addNote(
            fmt::format("Of {} keys, only the first {} by name were looked at; --by takes any.",
                        names.size(), kMostKeys));
        names.resize(kMostKeys);
    }
    for (const auto& name : names) {
        auto rows = costs.splitBy({&name, 1}, stop);
        SPANFIRE_TRY(rows);
        std::erase_if(*rows, [](const auto& row) { return !row.values[0]; });
        BreakdownAnswer::Key key{.name = name, .distinct = rows->size()};
        for (auto& row : *rows) {
            key.total = query::wrappingAdd(key.total, row.cost.value);
            if (key.heaviest.size() < kHeaviestValues)
                key.heaviest.push_back(std::move(row));
        }
        if (key.distinct > 0)
            answer.keys.push_back(std::move(key));
    }
    std::ranges::stable_sort(answer.keys, std::greater(), [](const BreakdownAnswer::Key& key) {
        return std::pair(std::abs(static_cast<long double>(key.total)), key.distinct > 1);
    });
    answer.limitRows(answer.keys, limit, "key");
    return {};
}

Table keyTable(const BreakdownAnswer& answer) {
    const auto& summary = answer.summary;
    Table table({{"KEY"}, {"VALUES", kRight}, {"TOTAL", kRight}, {"%", kRight}, {"HEAVIEST"}});
    for (const auto& key : answer.keys)
        for (const auto& row : key.heaviest) {
            const bool isFirst = &row == key.heaviest.data();
            table.add({isFirst ? key.name : "",
                       isFirst ? formatCount(static_cast<std::int64_t>(key.distinct)) : "",
                       summary.format(row.cost.value), summary.share(row.cost.value),
                       *row.values[0]});
        }
    return table;
}

} // namespace

Parameters parametersOf(BreakdownQuestion& question) {
    const auto addKey = [&by = question.by](std::string_view key) -> Result<void> {
        if (key.empty())
            return fail(Errc::Usage, "the key is empty");
        if (std::ranges::count(by, key) == 0)
            by.emplace_back(key);
        return {};
    };
    return {{"--by", Parameter::Kind::List, "KEY",
             "A key as in a matcher; repeatable. With none, lists the keys", addKey},
            limitParameter(question.limit, "rows")};
}

Result<BreakdownAnswer> ask(const query::Dataset& data, const BreakdownQuestion& question,
                            const Context& context) {
    const auto samples = query::selectSamples(
        data, question.selection, {.keepSamples = true, .buildTree = false}, context.stop);
    SPANFIRE_TRY(samples);
    const auto summary = summarize(data, question.selection, *samples, context.stop);
    SPANFIRE_TRY(summary);
    BreakdownAnswer answer{.summary = *summary, .by = question.by};
    const query::CostByKeys costs(data, *samples);
    if (question.by.empty()) {
        SPANFIRE_TRY(listKeys(answer, costs, question.limit, context.stop));
        if (answer.keys.empty() && !summary->isEmpty)
            answer.summary.addNote("These samples have no labels, resource or span.");
        return answer;
    }
    auto rows = costs.splitBy(question.by, context.stop);
    SPANFIRE_TRY(rows);
    answer.rows = std::move(*rows);
    answer.limitRows(answer.rows, question.limit, "row");
    answer.summary.addNote(unknownKeyAmong(data, question.by).text);
    return answer;
}

void writeJson(JsonWriter& json, const BreakdownAnswer& answer) {
    writeJson(json, answer.summary);
    if (answer.by.empty()) {
        json.key("keys").beginArray();
        for (const auto& key : answer.keys) {
            json.beginObject().field("key", key.name).field("total", key.total);
            json.field("distinct", key.distinct).key("values").beginArray();
            for (const auto& row : key.heaviest)
                json.beginObject()
                    .field("value", row.values[0])
                    .field("total", row.cost.value)
                    .endObject();
            json.endArray().endObject();
        }
        json.endArray();
        return;
    }
    json.key("rows").beginArray();
    for (const auto& row : answer.rows) {
        json.beginObject().key("values").beginObject();
        for (std::size_t at = 0; at < answer.by.size(); ++at)
            json.field(answer.by[at], row.values[at]);
        json.endObject()
            .field("total", row.cost.value)
            .field("samples", row.cost.samples)
            .endObject();
    }
    json.endArray();
}

Page pageOf(const BreakdownAnswer& answer) {
    const auto& summary = answer.summary;
    if (answer.by.empty())
        return {paragraphOf(summary), keyTable(answer)};
    Table table({{"TOTAL", kRight}, {"%", kRight}});
    for (const auto& key : answer.by)
        table.columns.push_back({key});
    for (const auto& row : answer.rows) {
        std::vector cells{summary.format(row.cost.value), summary.share(row.cost.value)};
        for (const auto& value : row.values)
            cells.push_back(value.value_or("(none)"));
        table.add(std::move(cells));
    }
    return {paragraphOf(summary), std::move(table)};
}

} // namespace spanfire::answers
