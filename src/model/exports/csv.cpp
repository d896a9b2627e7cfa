#include "model/base/csv.h"
#include "model/analysis/operation_table.h"
#include "model/data/attributes.h"
#include "model/exports/extract.h"
#include "model/exports/writers.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "model/query/spans/spans.h"

#include <cmath>

namespace spanfire::exports {
namespace {

/// "self cpu nanoseconds"
std::string costTitle(const Request& request, std::string_view what) {
    const auto* type = request.data.types().find(request.selection.type).value_or(nullptr);
    return type ? fmt::format("{} {} {}", what, type->type.name, type->type.unit)
                : std::string(what);
}

std::string hexOrNothing(SpanId id) {
    return id == SpanId{} ? "" : toHex(id);
}

} // namespace

Result<Document> writeFunctionsCsv(const Request& request) {
    return extractTree(request).map([&](const query::SampleSet& samples) {
        const std::string mark = samples.approximate ? " (approximate)" : "";
        Csv csv;
        csv.row("function", "file", costTitle(request, "self") + mark,
                costTitle(request, "total") + mark, "self samples", "total samples");
        for (const auto& row : query::functionRows(samples.tree, request.data.frames())) {
            const auto& frame = request.data.frames()[row.frame];
            csv.row(frame.name, frame.file, row.self.value, row.total.value, row.self.samples,
                    row.total.samples);
        }
        return Document{csv.finish()};
    });
}

Result<Document> writeSpansCsv(const Request& request) {
    return query::listSpans(request.data, request.selection, 0, request.stop)
        .map([&](const auto& rows) {
            const auto& dictionary = request.data.dictionary();
            Csv csv;
            csv.row("name", "service", "trace id", "span id", "parent span id", "status", "start",
                    "duration nanoseconds", costTitle(request, "own"),
                    costTitle(request, "with descendants"));
            for (const auto& row : rows) {
                const auto& span = request.data.spans()[row.span];
                csv.row(dictionary[span.name], data::serviceName(dictionary, span.resource),
                        toHex(span.trace), toHex(span.id), hexOrNothing(span.parent),
                        nameOf(span.status), formatTime(span.startNs), span.durationNs(),
                        row.own.value, row.withDescendants.value);
            }
            return Document{csv.finish()};
        });
}

Result<Document> writeOperationsCsv(const Request& request) {
    return analysis::operationTable(request.data, request.selection, request.stop)
        .map([&](const auto& rows) {
            Csv csv;
            csv.row("operation", "service", "spans", "errors", "p50 nanoseconds", "p95 nanoseconds",
                    "summed self time nanoseconds", costTitle(request, "summed"));
            for (const auto& row : rows)
                csv.row(row.name, row.service, row.count, row.errors, row.p50Ns, row.p95Ns,
                        std::int64_t{std::llround(row.selfNs)}, row.withDescendants.value);
            return Document{csv.finish()};
        });
}

Result<Document> writeLogsCsv(const Request& request) {
    return query::selectLogs(request.data, request.selection, {}, request.stop)
        .map([&](const auto& logs) {
            const auto& dictionary = request.data.dictionary();
            Csv csv;
            csv.row("time", "severity", "service", "trace id", "span id", "body", "attributes");
            for (const auto at : logs) {
                const auto& log = query::logAt(request.data, at);
                csv.row(formatTime(log.bestTimeNs()), query::severityName(dictionary, log),
                        data::serviceName(dictionary, log.resource),
                        log.trace ? toHex(log.trace) : "", hexOrNothing(log.span),
                        query::logBody(dictionary, log),
                        data::valueText(dictionary, data::Value::ofMap(log.attributes)));
            }
            return Document{csv.finish()};
        });
}

} // namespace spanfire::exports
