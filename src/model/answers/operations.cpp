#include "model/answers/operations.h"

#include "model/analysis/requests.h"

#include <cmath>

namespace spanfire::answers {
namespace {

/// None for a sum that leaves 64 bits.
std::optional<std::int64_t> wholeNs(double nanoseconds) {
    return nanoseconds < 0x1p63 ? std::optional<std::int64_t>(std::llround(nanoseconds))
                                : std::nullopt;
}

} // namespace

Parameters parametersOf(OperationsQuestion& question) {
    return {limitParameter(question.limit, "operations")};
}

Result<OperationsAnswer> ask(const query::Dataset& data, const OperationsQuestion& question,
                             const Context& context) {
    const auto type = data.types().find(question.selection.type);
    SPANFIRE_TRY(type);
    const auto spans = analysis::spansInScope(data, question.selection, {}, context.stop);
    SPANFIRE_TRY(spans);
    auto rows = analysis::operationsOf(data, question.selection, *spans, context.stop);
    SPANFIRE_TRY(rows);
    OperationsAnswer answer{.type = *type ? &(*type)->type : nullptr,
                            .rows = std::move(*rows),
                            .hasSpans = data.spans().size() > 0};
    std::ranges::stable_sort(answer.rows, std::greater(),
                             [](const auto& row) { return row.withDescendants.value; });
    answer.limitRows(answer.rows, question.limit, "operation");
    SPANFIRE_TRY(addSpanCostWarnings(answer, data, question.selection, context.stop));
    return answer;
}

void writeJson(JsonWriter& json, const OperationsAnswer& answer) {
    json.fieldOrNull("type", answer.type ? answer.type->name : "")
        .fieldOrNull("unit", answer.type ? answer.type->unit : "");
    json.key("operations").beginArray();
    for (const auto& row : answer.rows)
        json.beginObject()
            .field("name", row.name)
            .fieldOrNull("service", row.service)
            .field("count", row.count)
            .field("errors", row.errors)
            .field("p50_ns", row.p50Ns)
            .field("p95_ns", row.p95Ns)
            .field("duration_ns", wholeNs(row.totalNs))
            .field("self_time_ns", wholeNs(row.selfNs))
            .field("total", row.withDescendants.value)
            .endObject();
    json.endArray();
}

Page pageOf(const OperationsAnswer& answer) {
    if (answer.rows.empty())
        return {Paragraph{
            {answer.hasSpans ? "No span matches the selection." : "There are no spans here."}}};
    const auto cost = [&](double value) {
        return answer.type ? formatValue(value, answer.type->unit) : "-";
    };
    Table table({{answer.type ? "TOTAL " + answer.type->name : "TOTAL", kRight},
                 {"PER SPAN", kRight},
                 {"COUNT", kRight},
                 {"ERRORS", kRight},
                 {"P50", kRight},
                 {"P95", kRight},
                 {"SELF TIME", kRight},
                 {"SERVICE"},
                 {"NAME"}});
    for (const auto& row : answer.rows) {
        const auto count = static_cast<double>(row.count);
        const auto total = static_cast<double>(row.withDescendants.value);
        table.add({cost(total), cost(total / count), formatCount(row.count),
                   formatCount(row.errors), formatDuration(static_cast<double>(row.p50Ns)),
                   formatDuration(static_cast<double>(row.p95Ns)),
                   formatDuration(row.selfNs / count), std::string(row.service),
                   std::string(row.name)});
    }
    return {std::move(table)};
}

} // namespace spanfire::answers
