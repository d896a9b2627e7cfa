#include "model/query/metrics/metrics.h"

#include "cli/source_options.h"
#include "cli/table.h"
#include "model/base/units.h"

#include <algorithm>

namespace spanfire::cli {
namespace {

struct MetricsArguments : SourceOptions {
    std::string name;
};

void printCatalogJson(const std::vector<query::MetricInfo>& catalog) {
    JsonWriter json;
    json.beginObject().key("metrics").beginArray();
    for (const auto& metric : catalog)
        json.beginObject()
            .field("name", metric.name)
            .field("kind", query::nameOf(metric.kind))
            .field("unit", metric.unit)
            .field("points", metric.points)
            .field("description", metric.description)
            .endObject();
    printJson(json.endArray().endObject());
}

void printCatalog(const std::vector<query::MetricInfo>& catalog) {
    if (catalog.empty())
        return printLine("There are no metrics here.");
    Table table({{"POINTS", Table::Align::Right}, {"KIND"}, {"UNIT"}, {"METRIC"}});
    for (const auto& metric : catalog)
        table.add({formatCount(metric.points), std::string(query::nameOf(metric.kind)), metric.unit,
                   metric.name});
    table.print();
}

void printChartJson(const query::Chart& chart) {
    constexpr std::string_view kShows[] = {"values", "rate", "quantiles"};
    JsonWriter json;
    json.beginObject().field("unit", chart.unit).field("shows", kShows[raw(chart.shows)]);
    const auto beginPoint = [&](const query::ChartPoint& point) -> JsonWriter& {
        return json.beginObject().field("time_ns", point.timeNs).field("value", point.value);
    };
    json.key("series").beginArray();
    for (const auto& line : chart.lines) {
        json.beginObject().field("label", line.label).key("points").beginArray();
        for (const auto& point : line.points)
            beginPoint(point).endObject();
        json.endArray().endObject();
    }
    json.endArray().key("exemplars").beginArray();
    for (const auto& each : chart.exemplars)
        beginPoint(each.point)
            .fieldOrNull("trace_id", each.trace ? toHex(each.trace) : "")
            .fieldOrNull("span_id", each.span != SpanId{} ? toHex(each.span) : "")
            .endObject();
    printJson(json.endArray().endObject());
}

void printChart(const query::Chart& chart) {
    if (chart.lines.empty())
        return printLine("No point of this metric matches the selection.");
    Table table({{"TIME"}, {"VALUE", Table::Align::Right}, {"SERIES"}});
    for (const auto& line : chart.lines)
        for (const auto& point : line.points)
            table.add({formatTime(point.timeNs / kSecondNs * kSecondNs),
                       query::formatChartValue(chart, point.value), line.label});
    for (const auto& each : chart.exemplars)
        table.add({formatTime(each.point.timeNs / kSecondNs * kSecondNs),
                   formatValue(each.point.value, chart.unit),
                   "exemplar: --span " + toHex(each.span)});
    table.print();
}

Result<int> answerMetrics(const query::Dataset& data, const MetricsArguments& arguments) {
    const auto catalog = query::metricCatalog(data);
    if (arguments.name.empty()) {
        (arguments.json ? printCatalogJson : printCatalog)(catalog);
        return kDone;
    }
    if (std::ranges::count(catalog, arguments.name, &query::MetricInfo::name) == 0)
        return fail(Errc::NotFound, "there is no metric '{}'; leave out --name to list them",
                    arguments.name);
    return query::metricChart(data, arguments.selection, arguments.name)
        .map([&](const auto& chart) {
            (arguments.json ? printChartJson : printChart)(chart);
            return kDone;
        });
}

Run defineMetrics(Flags& flags) {
    const auto arguments = std::make_shared<MetricsArguments>();
    arguments->declare(flags);
    flags.text("--name", "METRIC", arguments->name, "Print this metric's series");
    addSelectionFlags(flags, arguments->selection);
    return [arguments] {
        return arguments->answer([&](const auto& data) { return answerMetrics(data, *arguments); });
    };
}

const Command kMetrics(54, "metrics", "List the metrics, or one metric's series", defineMetrics);

} // namespace
} // namespace spanfire::cli
