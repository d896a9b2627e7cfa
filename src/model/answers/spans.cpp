#include "model/answers/spans.h"

#include "model/data/attributes.h"

namespace spanfire::answers {

Parameters parametersOf(SpansQuestion& question) {
    return {limitParameter(question.limit, "spans")};
}

Result<SpansAnswer> ask(const query::Dataset& data, const SpansQuestion& question,
                        const Context& context) {
    const auto limit = question.limit;
    auto rows =
        query::listSpans(data, question.selection, limit == 0 ? 0 : limit + 1, context.stop);
    SPANFIRE_TRY(rows);
    SpansAnswer answer{.data = &data,
                       .type = data.types().find(question.selection.type).value_or(nullptr),
                       .rows = std::move(*rows)};
    if (limit != 0 && answer.rows.size() > limit) {
        answer.rows.pop_back();
        answer.leftOut = "more spans";
    }
    SPANFIRE_TRY(addSpanCostWarnings(answer, data, question.selection, context.stop));
    return answer;
}

void writeJson(JsonWriter& json, const SpansAnswer& answer) {
    const auto& data = *answer.data;
    const auto* type = answer.type;
    json.fieldOrNull("type", type ? type->type.name : "")
        .fieldOrNull("unit", type ? type->type.unit : "");
    json.key("spans").beginArray();
    for (const auto& row : answer.rows) {
        const auto& span = data.spans()[row.span];
        json.beginObject()
            .field("trace_id", toHex(span.trace))
            .field("span_id", toHex(span.id))
            .fieldOrNull("parent_span_id", span.parent == SpanId{} ? "" : toHex(span.parent))
            .field("name", data.dictionary()[span.name])
            .fieldOrNull("service", data::serviceName(data.dictionary(), span.resource))
            .field("kind", nameOf(span.kind))
            .field("status", nameOf(span.status))
            .field("start_ns", span.startNs)
            .field("duration_ns", span.durationNs())
            .field("own", row.own.value)
            .field("with_descendants", row.withDescendants.value);
        writeAttributes(json, data.dictionary(), span.attributes);
        json.endObject();
    }
    json.endArray();
}

Page pageOf(const SpansAnswer& answer) {
    const auto& data = *answer.data;
    const auto* type = answer.type;
    if (answer.rows.empty())
        return {Paragraph{
            {!data.hasSpans() ? "There are no spans here." : "No span matches the selection."}}};
    const auto cost = [&](const query::Cost& each) {
        return type ? formatValue(static_cast<double>(each.value), type->type.unit) : "-";
    };
    Table table({{"DURATION", kRight},
                 {type ? "OWN " + type->type.name : "OWN", kRight},
                 {"WITH DESCENDANTS", kRight},
                 {"SPAN"},
                 {"TRACE"},
                 {"SERVICE"},
                 {"NAME"}});
    for (const auto& row : answer.rows) {
        const auto& span = data.spans()[row.span];
        table.add({formatDuration(static_cast<double>(span.durationNs())), cost(row.own),
                   cost(row.withDescendants), toHex(span.id), toHex(span.trace),
                   std::string(data::serviceName(data.dictionary(), span.resource)),
                   fmt::format("{}{}", data.dictionary()[span.name],
                               span.status == data::StatusCode::Error ? " (error)" : "")});
    }
    return {std::move(table)};
}

} // namespace spanfire::answers
