#include "model/query/logs/logs.h"

#include "cli/source_options.h"
#include "cli/table.h"
#include "model/data/attributes.h"

namespace spanfire::cli {
namespace {

struct LogsArguments : SourceOptions {
    query::LogSearch search;
    std::size_t limit = 100;
};

void printLogsJson(const query::Dataset& data, std::span<const std::uint32_t> logs) {
    const auto& dictionary = data.dictionary();
    JsonWriter json;
    json.beginObject().key("logs").beginArray();
    for (const auto at : logs) {
        const auto& log = data.snapshot().logs[at];
        json.beginObject()
            .field("time_ns", log.bestTimeNs())
            .fieldOrNull("severity", query::severityName(dictionary, log))
            .field("body", query::logBody(dictionary, log))
            .fieldOrNull("service", data::serviceName(dictionary, log.resource))
            .fieldOrNull("trace_id", log.trace ? toHex(log.trace) : "")
            .fieldOrNull("span_id", log.span != SpanId{} ? toHex(log.span) : "");
        json.key("attributes").beginObject();
        for (const auto& attribute : dictionary[log.attributes])
            json.field(dictionary[attribute.key], data::valueText(dictionary, attribute.value));
        json.endObject().endObject();
    }
    printJson(json.endArray().endObject());
}

void printLogs(const query::Dataset& data, std::span<const std::uint32_t> logs) {
    constexpr std::int64_t kMillisecondNs = 1'000'000;
    if (logs.empty())
        return printLine(data.snapshot().logs.size() == 0 ? "There are no log records here."
                                                          : "No log record matches the selection.");
    const auto& dictionary = data.dictionary();
    Table table({{"TIME"}, {"SEVERITY"}, {"SERVICE"}, {"SPAN"}, {"BODY"}});
    for (const auto at : logs) {
        const auto& log = data.snapshot().logs[at];
        table.add({formatTime(log.bestTimeNs() / kMillisecondNs * kMillisecondNs),
                   std::string(query::severityName(dictionary, log)),
                   std::string(data::serviceName(dictionary, log.resource)),
                   log.span != SpanId{} ? toHex(log.span) : "", query::logBody(dictionary, log)});
    }
    table.print();
}

Result<int> answerLogs(const query::Dataset& data, const LogsArguments& arguments) {
    const auto all = query::selectLogs(data, arguments.selection, arguments.search);
    SPANFIRE_TRY(all);
    const auto shown = std::span(*all).first(
        arguments.limit == 0 ? all->size() : std::min(arguments.limit, all->size()));
    (arguments.json ? printLogsJson : printLogs)(data, shown);
    if (!arguments.json)
        printLeftOut(all->size() - shown.size(), "record");
    return kDone;
}

Run defineLogs(Flags& flags) {
    const auto arguments = std::make_shared<LogsArguments>();
    const auto setSeverity = [&search = arguments->search](std::string_view name) {
        return query::parseSeverity(name).map([&](auto level) { search.minSeverity = level; });
    };
    arguments->declare(flags);
    flags.text("--search", "TEXT", arguments->search.text,
               "In the body or an attribute, in any case");
    flags.parsed("--severity", "LEVEL", setSeverity, "At least debug, info, warn, error or fatal");
    flags.number("--limit", arguments->limit, "How many records; 100 by default, 0 for all");
    addSelectionFlags(flags, arguments->selection);
    return [arguments] {
        return arguments->answer([&](const auto& data) { return answerLogs(data, *arguments); });
    };
}

const Command kLogs(52, "logs", "List log records in time order", defineLogs);

} // namespace
} // namespace spanfire::cli
