#include "cli/source_options.h"
#include "cli/table.h"
#include "model/base/units.h"
#include "model/query/overview.h"

namespace spanfire::cli {
namespace {

void printInfoJson(const query::Overview& info, const store::Dropped& dropped) {
    JsonWriter json;
    json.beginObject()
        .field("samples", info.samples)
        .field("samples_taken", info.samplesTaken)
        .field("profiles", info.profiles)
        .field("spans", info.spans)
        .field("traces", info.traces)
        .field("log_records", info.logRecords)
        .field("metric_points", info.metricPoints)
        .field("linked_spans", info.linkedSpans)
        .field("first_ns", info.time.empty() ? std::nullopt : std::optional(info.time.firstNs))
        .field("last_ns", info.time.empty() ? std::nullopt : std::optional(info.time.lastNs))
        .field("dropped_bytes", dropped.bytes)
        .field("services", info.services);
    json.key("types").beginArray();
    for (const auto& each : info.types)
        json.beginObject()
            .field("type", each.type.name)
            .field("unit", each.type.unit)
            .field("total", each.overflow ? std::nullopt : std::optional(each.total))
            .field("kind", nameOf(each.kind))
            .endObject();
    json.endArray().key("sources").beginArray();
    for (const auto& source : info.sources)
        json.beginObject()
            .field("name", source.name)
            .field("format", source.format)
            .fieldOrNull("revision", source.revision)
            .endObject();
    printJson(json.endArray().endObject());
}

void printCounts(const query::Overview& info, const store::Dropped& dropped) {
    const auto toTheSecond = [](std::int64_t timeNs) {
        return formatTime(timeNs - timeNs % kSecondNs);
    };
    Table table({{}, {}});
    table.add({"Samples", fmt::format("{} in {}", formatCount(info.samplesTaken),
                                      countOf(info.profiles, "profile"))});
    table.add(
        {"Spans", fmt::format("{} in {}", formatCount(info.spans), countOf(info.traces, "trace"))});
    table.add({"Span ids on samples", formatCount(info.linkedSpans)});
    table.add({"Log records", formatCount(info.logRecords)});
    table.add({"Metric points", formatCount(info.metricPoints)});
    if (!info.time.empty())
        table.add({"Time", fmt::format("{} to {} ({})", toTheSecond(info.time.firstNs),
                                       toTheSecond(info.time.lastNs),
                                       formatDuration(static_cast<double>(info.time.lengthNs())))});
    if (dropped.segments > 0)
        table.add({"Dropped", fmt::format("{} received before {}, to stay under the size limit",
                                          formatBytes(static_cast<double>(dropped.bytes)),
                                          toTheSecond(dropped.untilNs))});
    table.print();
}

void printSection(const Table& table, bool hasRows) {
    if (hasRows) {
        printLine();
        table.print();
    }
}

void printInfo(const query::Dataset& data, const query::Overview& info) {
    constexpr auto kRight = Table::Align::Right;
    printCounts(info, data.snapshot().dropped);

    Table types({{"TYPE"}, {"UNIT"}, {"KIND"}, {"TOTAL", kRight}, {"SAMPLES", kRight}});
    for (const auto& each : info.types)
        types.add({each.type.name, each.type.unit, std::string(nameOf(each.kind)),
                   each.overflow ? "too large"
                                 : formatValue(static_cast<double>(each.total), each.type.unit),
                   each.overflow ? "" : formatCount(each.samples)});
    printSection(types, !info.types.empty());

    Table services({{"SERVICE"},
                    {"SPANS", kRight},
                    {"SAMPLES", kRight},
                    {"LINKED", kRight},
                    {"LOGS", kRight},
                    {"METRIC POINTS", kRight}});
    for (const auto& each : query::coverage(data))
        services.add({each.service.empty() ? "(none)" : each.service, formatCount(each.spans),
                      formatCount(each.samples), formatShare(each.weight.linked, each.weight.all),
                      formatCount(each.logRecords), formatCount(each.metricPoints)});
    printSection(services, !info.services.empty());

    Table sources({{"FORMAT"}, {"SOURCE"}});
    for (const auto& source : info.sources)
        sources.add({source.format + " " + source.revision, source.name});
    printSection(sources, !info.sources.empty());
}

Run defineInfo(Flags& flags) {
    const auto input = std::make_shared<SourceOptions>();
    input->declare(flags);
    return [input] {
        return input->answer([&](const query::Dataset& data) {
            const auto info = query::overview(data);
            for (const auto& each : info.types)
                if (each.overflow)
                    warn("warning: " + each.overflow->message);
            if (input->json)
                printInfoJson(info, data.snapshot().dropped);
            else
                printInfo(data, info);
            return kDone;
        });
    };
}

const Command kInfo(30, "info", "Say what the sources hold", defineInfo);

} // namespace
} // namespace spanfire::cli
