#include "model/query/over_time.h"

#include "model/data/attributes.h"
#include "model/query/samples/samples.h"
#include "model/query/spans/spans.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spanfire::query {
namespace {

/// Adds each bin's share of a value that is spread evenly over a window.
void spread(std::vector<double>& sums, const TimeBins& bins, const TimeRange& window,
            double value) {
    if (!window.overlaps(bins.range))
        return;
    const auto startNs = static_cast<double>(window.firstNs - bins.range.firstNs);
    const auto lengthNs = static_cast<double>(window.lengthNs()) + 1;
    const auto first = bins.binOf(std::max(window.firstNs, bins.range.firstNs));
    const auto last = bins.binOf(std::min(window.lastNs, bins.range.lastNs));
    for (auto bin = first; bin <= last; ++bin) {
        const double edgeNs = static_cast<double>(bin) * bins.widthNs();
        const double sharedNs =
            std::min(edgeNs + bins.widthNs(), startNs + lengthNs) - std::max(edgeNs, startNs);
        sums[bin] += value * std::max(sharedNs, 0.0) / lengthNs;
    }
}

ChartLine rateOfSamples(const Dataset& data, const SampleSet& set, const TimeBins& bins) {
    std::vector<double> sums(bins.count);
    for (const auto& group : set.groups) {
        auto rows = data.rowsOf(group.run);
        double untimed = 0;
        for (const auto& sample : set.samplesOf(group)) {
            const auto timeNs = rows.seek(sample.row).timeNs();
            if (timeNs == 0)
                untimed += static_cast<double>(sample.cost.value);
            else if (bins.range.contains(timeNs))
                sums[bins.binOf(timeNs)] += static_cast<double>(sample.cost.value);
        }
        auto window = data.types().facts(group.run.profile).time;
        if (group.span != kNoSpan)
            if (const auto& span = data.spans()[group.span]; isDate(span.startNs))
                window = {span.startNs, span.startNs + span.durationNs()};
        if (untimed != 0)
            spread(sums, bins, window, untimed);
    }
    ChartLine line{set.type->type.name};
    for (std::size_t bin = 0; bin < bins.count; ++bin)
        line.points.push_back({bins.middleNs(bin), sums[bin] * kSecondNs / bins.widthNs()});
    return line;
}

std::vector<ChartLine> readingsOf(const Dataset& data, const SampleSet& set) {
    std::map<std::uint32_t, std::pair<std::string_view, std::map<std::int64_t, double>>> bySeries;
    for (const auto& group : set.groups) {
        const auto& time = data.types().facts(group.run.profile).time;
        if (time.empty())
            continue;
        const auto* column = set.type->columnOf(group.run.profile);
        auto& [service, readings] = bySeries[column->series];
        service = data::serviceName(data.dictionary(), group.resource);
        readings[time.lastNs] += static_cast<double>(group.cost.value);
    }
    std::vector<ChartLine> lines;
    for (const auto& [id, series] : bySeries) {
        auto& line = lines.emplace_back(series.first.empty() ? set.type->type.name
                                                             : std::string(series.first));
        for (const auto& [timeNs, value] : series.second)
            line.points.push_back({timeNs, value});
    }
    return lines;
}

} // namespace

double LatencyHeatmap::heightOf(double durationNs) const {
    return std::log(std::max(durationNs, 1.0) / shortestNs) / std::log(longestNs / shortestNs);
}

double LatencyHeatmap::durationAt(double height) const {
    return shortestNs * std::pow(longestNs / shortestNs, height);
}

Result<LatencyHeatmap> latencyHeatmap(const Dataset& data, const Selection& selection,
                                      const TimeBins& bins, std::size_t rows,
                                      std::stop_token stop) {
    const auto spans = selectSpans(data,
                                   {.type = selection.type,
                                    .operation = selection.operation,
                                    .minDurationNs = 0,
                                    .fromNs = bins.range.firstNs,
                                    .toNs = bins.range.lastNs,
                                    .where = selection.where},
                                   stop);
    SPANFIRE_TRY(spans);
    LatencyHeatmap map{.bins = bins, .rows = rows, .spans = std::ssize(*spans)};
    map.cells.resize(bins.count * rows);
    if (spans->empty())
        return map;

    // A little room at both ends, and a floor so that one instant span does not squeeze the rest.
    constexpr double kMargin = 1.3;
    constexpr double kWidestRatio = 1e6;
    const auto durationOf = [&](SpanIndex span) {
        return std::max(static_cast<double>(data.spans()[span].durationNs()), kMargin);
    };
    const auto [shortest, longest] = std::ranges::minmax(*spans, {}, durationOf);
    map.longestNs = durationOf(longest) * kMargin;
    map.shortestNs = std::max(durationOf(shortest) / kMargin, map.longestNs / kWidestRatio);
    for (const auto index : *spans) {
        const auto& span = data.spans()[index];
        const double height = std::max(map.heightOf(durationOf(index)), 0.0);
        const auto row =
            std::min(static_cast<std::size_t>(height * static_cast<double>(rows)), rows - 1);
        auto& cell = map.cells[bins.binOf(span.startNs) * rows + row];
        if (cell.spans++ == 0 || span.durationNs() > cell.longestNs) {
            cell.longest = refOf(span);
            cell.longestNs = span.durationNs();
        }
        cell.errors += span.status == data::StatusCode::Error ? 1 : 0;
    }
    return map;
}

Result<Chart> samplesOverTime(const Dataset& data, const Selection& selection, const TimeBins& bins,
                              std::stop_token stop) {
    const auto type = data.types().find(selection.type);
    SPANFIRE_TRY(type);
    if (!*type)
        return Chart{};
    const bool isRate = selection.kind ? *selection.kind == Kind::Delta : (*type)->allDelta;
    auto everyProfile = selection;
    everyProfile.kind = Kind::Delta;
    const auto set =
        selectSamples(data, everyProfile, {.keepSamples = isRate, .buildTree = false}, stop);
    SPANFIRE_TRY(set);
    Chart chart{isRate ? Chart::Shows::Rate : Chart::Shows::Values, (*type)->type.unit, isRate};
    chart.name = (*type)->type.name;
    if (!set->groups.empty())
        chart.lines =
            isRate ? std::vector{rateOfSamples(data, *set, bins)} : readingsOf(data, *set);
    return chart;
}

TimeRange fullTimeRange(const Dataset& data) {
    auto range = data.timeRange();
    const auto include = [&](std::int64_t timeNs) {
        if (isDate(timeNs))
            range.include(timeNs);
    };
    for (const auto& log : data.snapshot().logs)
        include(log.bestTimeNs());
    for (const auto& point : data.snapshot().metrics)
        include(point.timeNs);
    return range.empty() ? data.types().undatedTimeRange() : range;
}

} // namespace spanfire::query
