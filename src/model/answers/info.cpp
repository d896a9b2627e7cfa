#include "model/answers/info.h"

#include "model/query/records.h"

namespace spanfire::answers {
namespace {

Table countTable(const query::Overview& info, const store::Dropped& dropped) {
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
        table.add({"Dropped", fmt::format("{} received before {}, by the limit on size or age",
                                          formatBytes(static_cast<double>(dropped.bytes)),
                                          toTheSecond(dropped.untilNs))});
    return table;
}

} // namespace

Parameters parametersOf(InfoQuestion& /*question*/) {
    return {};
}

Result<InfoAnswer> ask(const query::Dataset& data, const InfoQuestion& /*question*/,
                       const Context& /*context*/) {
    InfoAnswer answer{.overview = query::overview(data), .dropped = query::droppedFrom(data)};
    for (const auto& each : answer.overview.types)
        if (each.overflow)
            answer.warnings.push_back(each.overflow->message);
    return answer;
}

void writeJson(JsonWriter& json, const InfoAnswer& answer) {
    const auto& info = answer.overview;
    json.field("samples", info.samples)
        .field("samples_taken", info.samplesTaken)
        .field("profiles", info.profiles)
        .field("spans", info.spans)
        .field("traces", info.traces)
        .field("log_records", info.logRecords)
        .field("metric_points", info.metricPoints)
        .field("linked_spans", info.linkedSpans)
        .field("first_ns", info.time.empty() ? std::nullopt : std::optional(info.time.firstNs))
        .field("last_ns", info.time.empty() ? std::nullopt : std::optional(info.time.lastNs))
        .field("dropped_bytes", answer.dropped.bytes)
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
    json.endArray();
}

Page pageOf(const InfoAnswer& answer) {
    const auto& info = answer.overview;
    Table types({{"TYPE"}, {"UNIT"}, {"KIND"}, {"TOTAL", kRight}, {"SAMPLES", kRight}});
    for (const auto& each : info.types)
        types.add({each.type.name, each.type.unit, std::string(nameOf(each.kind)),
                   each.overflow ? "too large"
                                 : formatValue(static_cast<double>(each.total), each.type.unit),
                   each.overflow ? "" : formatCount(each.samples)});

    Table services({{"SERVICE"},
                    {"SPANS", kRight},
                    {"SAMPLES", kRight},
                    {"LINKED", kRight},
                    {"LOGS", kRight},
                    {"METRIC POINTS", kRight}});
    for (const auto& each : info.coverage)
        services.add({each.service.empty() ? "(none)" : each.service, formatCount(each.spans),
                      formatCount(each.samples), formatShare(each.weight.linked, each.weight.all),
                      formatCount(each.logRecords), formatCount(each.metricPoints)});

    Table sources({{"FORMAT"}, {"SOURCE"}});
    for (const auto& source : info.sources)
        sources.add({source.format + " " + source.revision, source.name});
    if (info.services.empty())
        services.rows.clear();
    return {countTable(info, answer.dropped), std::move(types), std::move(services),
            std::move(sources)};
}

} // namespace spanfire::answers
