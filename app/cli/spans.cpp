#include "model/query/spans/spans.h"

#include "cli/source_options.h"
#include "cli/table.h"
#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/samples/caveats.h"

namespace spanfire::cli {
namespace {

struct SpansArguments : SourceOptions {
    std::size_t limit = 20;
};

void printSpansJson(const query::Dataset& data, const query::TypeEntry* type,
                    const std::vector<query::SpanRow>& rows) {
    JsonWriter json;
    json.beginObject()
        .fieldOrNull("type", type ? type->type.name : "")
        .fieldOrNull("unit", type ? type->type.unit : "");
    json.key("spans").beginArray();
    for (const auto& row : rows) {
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
            .field("with_descendants", row.withDescendants.value)
            .endObject();
    }
    printJson(json.endArray().endObject());
}

void printSpans(const query::Dataset& data, const query::TypeEntry* type,
                const std::vector<query::SpanRow>& rows) {
    if (rows.empty())
        return printLine(data.spans().size() == 0 ? "There are no spans here."
                                                  : "No span matches the selection.");
    constexpr auto kRight = Table::Align::Right;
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
    for (const auto& row : rows) {
        const auto& span = data.spans()[row.span];
        table.add({formatDuration(static_cast<double>(span.durationNs())), cost(row.own),
                   cost(row.withDescendants), toHex(span.id), toHex(span.trace),
                   std::string(data::serviceName(data.dictionary(), span.resource)),
                   fmt::format("{}{}", data.dictionary()[span.name],
                               span.status == data::StatusCode::Error ? " (error)" : "")});
    }
    table.print();
}

Run defineSpans(Flags& flags) {
    const auto arguments = std::make_shared<SpansArguments>();
    arguments->declare(flags);
    flags.number("--limit", arguments->limit, "How many spans; 20 by default, 0 for all");
    addSelectionFlags(flags, arguments->selection);
    return [arguments] {
        return arguments->answer([&](const query::Dataset& data) -> Result<int> {
            const auto& selection = arguments->selection;
            const auto rows = query::listSpans(data, selection, arguments->limit);
            SPANFIRE_TRY(rows);
            const auto caveats = query::caveatsOnSpanCosts(data, selection);
            SPANFIRE_TRY(caveats);
            for (const auto& caveat : *caveats)
                warn(caveat.text);
            const auto* type = data.types().find(selection.type).value_or(nullptr);
            (arguments->json ? printSpansJson : printSpans)(data, type, *rows);
            return kDone;
        });
    };
}

const Command kSpans(50, "spans", "List the slowest spans with what they cost", defineSpans);

} // namespace
} // namespace spanfire::cli
