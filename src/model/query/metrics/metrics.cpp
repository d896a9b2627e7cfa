#include "model/query/metrics/metrics.h"

#include "model/data/attributes.h"
#include "model/query/metrics/buckets.h"
#include "model/query/selection/filter.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace spanfire::query {
namespace {

using data::MetricKind;
using Series = std::vector<const data::MetricPoint*>; ///< In order of time.

constexpr std::uint32_t kNoRecordedValue = 1;

double numberOf(const data::Value& value) {
    return value.kind == data::ValueKind::Double ? value.asDouble()
                                                 : static_cast<double>(value.number);
}

bool isCumulative(const data::MetricPoint& point) {
    return point.temporality != data::Temporality::Delta;
}

Chart::Shows showsOf(const data::MetricPoint& point) {
    if (point.kind == MetricKind::Sum && (point.monotonic || !isCumulative(point)))
        return Chart::Shows::Rate;
    return point.kind == MetricKind::Gauge || point.kind == MetricKind::Sum
               ? Chart::Shows::Values
               : Chart::Shows::Quantiles;
}

/// The reading that a cumulative point counts on from; none at the start or after a restart.
const data::MetricPoint* readingBefore(const Series& series, std::size_t at) {
    if (at == 0 || !isCumulative(*series[at]))
        return nullptr;
    const auto& before = *series[at - 1];
    const auto& now = *series[at];
    const bool fell = now.kind == MetricKind::Sum ? numberOf(now.value) < numberOf(before.value)
                                                  : now.count < before.count;
    return fell || now.startNs > before.timeNs ? nullptr : &before;
}

/// When the interval that a point reports on began; zero if that is not known.
std::int64_t intervalStartNs(const Series& series, std::size_t at) {
    const auto startNs = series[at]->startNs;
    const bool isStated = isDate(startNs) && startNs < series[at]->timeNs;
    const auto beforeNs = at > 0 ? series[at - 1]->timeNs : 0;
    return isStated && !readingBefore(series, at) ? std::max(startNs, beforeNs) : beforeNs;
}

std::vector<ChartPoint> pointsOf(const Series& series, Chart::Shows shows) {
    std::vector<ChartPoint> points;
    for (std::size_t at = 0; at < series.size(); ++at) {
        ChartPoint point{series[at]->timeNs, numberOf(series[at]->value)};
        if (shows == Chart::Shows::Rate) {
            const auto startNs = intervalStartNs(series, at);
            if (startNs == 0 || startNs >= point.timeNs)
                continue;
            if (const auto* before = readingBefore(series, at))
                point.value -= numberOf(before->value);
            point.value *= kSecondNs / static_cast<double>(point.timeNs - startNs);
        }
        if (std::isfinite(point.value))
            points.push_back(point);
    }
    return points;
}

/// For each series, the attributes in which it differs from the others.
std::vector<std::string> labelsOf(const data::Dictionary& dictionary,
                                  const std::vector<Series>& all) {
    std::vector<std::map<std::string_view, std::string>> described;
    std::map<std::string_view, std::set<std::string>> valuesByKey;
    for (const auto& series : all) {
        auto& pairs = described.emplace_back();
        const auto resource = dictionary[series.front()->resource].attributes;
        for (const auto* key : {"service.name", "service.version", "k8s.pod.name", "host.name"})
            pairs[key] = data::attributeText(dictionary, resource, key);
        for (const auto& attribute : dictionary[series.front()->attributes])
            pairs[dictionary[attribute.key]] = data::valueText(dictionary, attribute.value);
        for (const auto& [key, value] : pairs)
            valuesByKey[key].insert(value);
    }
    std::vector<std::string> labels;
    for (auto& pairs : described) {
        auto label = pairs["service.name"];
        for (const auto& [key, value] : pairs)
            if (key != "service.name" && !value.empty() && valuesByKey[key].size() > 1)
                label += fmt::format("{}{}={}", label.empty() ? "" : " ", key, value);
        labels.push_back(std::move(label));
    }
    return labels;
}

std::vector<ChartLine> linesOfEach(const data::Dictionary& dictionary,
                                   const std::vector<Series>& all, Chart::Shows shows) {
    const auto labels = labelsOf(dictionary, all);
    std::vector<ChartLine> lines;
    for (std::size_t at = 0; at < all.size(); ++at) {
        if (all[at].front()->kind != MetricKind::Summary) {
            lines.push_back({labels[at], pointsOf(all[at], shows)});
            continue;
        }
        std::map<double, std::vector<ChartPoint>> byQuantile;
        for (const auto* point : all[at])
            for (const auto& each : point->quantiles)
                if (std::isfinite(each.quantile) && std::isfinite(each.value))
                    byQuantile[each.quantile].push_back({point->timeNs, each.value});
        for (auto& [quantile, points] : byQuantile)
            lines.push_back(
                {fmt::format("{} p{:g}", labels[at], 100 * quantile), std::move(points)});
    }
    const auto peak = [](const ChartLine& line) {
        double most = 0;
        for (const auto& point : line.points)
            most = std::max(most, std::abs(point.value));
        return std::pair<double, std::string_view>(-most, line.label);
    };
    std::ranges::sort(lines, {}, peak);
    return lines;
}

/// The usual time between two points of a series.
std::int64_t exportIntervalNs(const std::vector<Series>& all) {
    std::vector<std::int64_t> gaps;
    for (const auto& series : all)
        for (std::size_t at = 1; at < series.size(); ++at)
            gaps.push_back(series[at]->timeNs - series[at - 1]->timeNs);
    std::ranges::sort(gaps);
    return gaps.empty() ? kSecondNs : std::max<std::int64_t>(gaps[gaps.size() / 2], 1);
}

std::vector<ChartLine> quantileLines(const data::Dictionary& dictionary,
                                     const std::vector<Series>& all) {
    std::map<std::string_view, std::multimap<std::int64_t, std::vector<Bucket>>> byService;
    for (const auto& series : all) {
        for (std::size_t at = 0; at < series.size(); ++at) {
            auto buckets = bucketsOf(*series[at]);
            if (const auto* before = readingBefore(series, at))
                subtractBuckets(buckets, bucketsOf(*before));
            std::erase_if(buckets, [](const Bucket& bucket) { return bucket.count <= 0; });
            if (!buckets.empty())
                byService[data::serviceName(dictionary, series[at]->resource)].emplace(
                    series[at]->timeNs, std::move(buckets));
        }
    }
    // The series of a service export at about the same pace, but not at the same instants.
    const auto poolNs = exportIntervalNs(all) / 10 * 9;
    std::vector<ChartLine> lines;
    for (const auto& [service, intervals] : byService) {
        constexpr int kPercents[] = {50, 95, 99};
        for (const int percent : kPercents)
            lines.push_back({fmt::format("{}{}p{}", service, service.empty() ? "" : " ", percent)});
        for (auto next = intervals.begin(); next != intervals.end();) {
            std::vector<Bucket> pooled;
            std::int64_t timeNs = 0;
            for (const auto firstNs = next->first;
                 next != intervals.end() && next->first - firstNs <= poolNs; ++next) {
                pooled.insert(pooled.end(), next->second.begin(), next->second.end());
                timeNs = next->first;
            }
            auto line = lines.end() - std::ssize(kPercents);
            for (const int percent : kPercents)
                (line++)->points.push_back({timeNs, bucketQuantile(pooled, percent / 100.0)});
        }
    }
    return lines;
}

std::vector<ChartPoint> intervalMeans(const Series& series) {
    std::vector<ChartPoint> points;
    for (std::size_t at = 0; at < series.size(); ++at) {
        const auto* before = readingBefore(series, at);
        const auto count = static_cast<double>(series[at]->count - (before ? before->count : 0));
        const double mean =
            (numberOf(series[at]->value) - (before ? numberOf(before->value) : 0)) / count;
        if (std::isfinite(mean))
            points.push_back({series[at]->timeNs, mean});
    }
    return points;
}

/// With no name, the series of all metrics.
Result<std::vector<Series>> seriesNamed(const Dataset& data, const Selection& selection,
                                        std::optional<std::string_view> name) {
    auto filter = Filter::compile(data, selection.where);
    SPANFIRE_TRY(filter);
    const auto& points = data.snapshot().metrics;
    std::map<
        std::tuple<data::StringId, data::ResourceId, data::ScopeId, data::AttributesId, MetricKind>,
        Series>
        byIdentity;
    for (std::size_t at = 0; at < points.size(); ++at) {
        const auto& point = points[at];
        if ((!name || data.dictionary()[point.name] == *name) &&
            (point.flags & kNoRecordedValue) == 0 && isDate(point.timeNs) &&
            filter->accepts(
                {{&points.sources[at], 1}, point.attributes, point.scope, point.resource}))
            byIdentity[{point.name, point.resource, point.scope, point.attributes, point.kind}]
                .push_back(&point);
    }
    std::vector<Series> all;
    for (auto& [identity, series] : byIdentity) {
        std::ranges::stable_sort(series, {}, &data::MetricPoint::timeNs);
        all.push_back(std::move(series));
    }
    return all;
}

/// Cumulative exports repeat an exemplar until a newer one takes its place.
std::vector<ChartExemplar> exemplarsOf(const std::vector<Series>& all) {
    std::map<std::pair<std::int64_t, SpanId>, ChartExemplar> distinct;
    for (const auto& series : all) {
        for (const auto* point : series) {
            for (const auto& each : point->exemplars) {
                const auto timeNs = isDate(each.timeNs) ? each.timeNs : point->timeNs;
                if ((each.span != SpanId{} || each.trace) && std::isfinite(numberOf(each.value)))
                    distinct[{timeNs, each.span}] = {
                        {timeNs, numberOf(each.value)}, each.trace, each.span};
            }
        }
    }
    std::vector<ChartExemplar> exemplars;
    exemplars.reserve(distinct.size());
    for (const auto& [identity, exemplar] : distinct)
        exemplars.push_back(exemplar);
    return exemplars;
}

} // namespace

std::string_view nameOf(data::MetricKind kind) {
    constexpr std::string_view kNames[] = {"gauge", "sum", "histogram", "exponential histogram",
                                           "summary"};
    return kNames[raw(kind) < std::size(kNames) ? raw(kind) : 0];
}

std::vector<MetricInfo> metricCatalog(const Dataset& data) {
    const auto& dictionary = data.dictionary();
    std::vector<MetricInfo> catalog;
    Memo<std::size_t> byName; // From 1.
    for (const auto& point : data.snapshot().metrics) {
        auto& position = byName[raw(point.name)];
        if (position == 0) {
            catalog.push_back({std::string(dictionary[point.name]),
                               std::string(dictionary[point.unit]),
                               std::string(dictionary[point.description]), point.kind});
            position = catalog.size();
        }
        ++catalog[position - 1].points;
    }
    std::ranges::sort(catalog, {}, &MetricInfo::name);
    return catalog;
}

Result<Chart> metricChart(const Dataset& data, const Selection& selection, std::string_view name,
                          std::stop_token stop) {
    auto all = seriesNamed(data, selection, name);
    SPANFIRE_TRY(all);
    if (stop.stop_requested())
        return cancelled();
    if (all->empty())
        return Chart{};
    // Series that share a name but not a meaning cannot share an axis.
    const auto first = *all->front().front();
    std::erase_if(*all, [&](const Series& series) {
        return showsOf(*series.front()) != showsOf(first) || series.front()->unit != first.unit;
    });
    Chart chart{showsOf(first), std::string(data.dictionary()[first.unit])};
    chart.name = name;
    const bool isHistogram =
        chart.shows == Chart::Shows::Quantiles && first.kind != MetricKind::Summary;
    chart.lines = isHistogram ? quantileLines(data.dictionary(), *all)
                              : linesOfEach(data.dictionary(), *all, chart.shows);
    chart.exemplars = exemplarsOf(*all);

    const auto isOutside = [range = selection.timeRange()](const ChartPoint& point) {
        return !range.contains(point.timeNs);
    };
    for (auto& line : chart.lines)
        std::erase_if(line.points, isOutside);
    std::erase_if(chart.lines, [](const ChartLine& line) { return line.points.empty(); });
    std::erase_if(chart.exemplars, [&](const auto& each) { return isOutside(each.point); });
    return chart;
}

Result<std::vector<MetricSeries>> metricSeries(const Dataset& data, const Selection& selection) {
    const auto all = seriesNamed(data, selection, std::nullopt);
    SPANFIRE_TRY(all);
    std::vector<MetricSeries> found;
    for (const auto& series : *all) {
        const auto& first = *series.front();
        const bool isDistribution = showsOf(first) == Chart::Shows::Quantiles;
        Chart chart{isDistribution ? Chart::Shows::Values : showsOf(first),
                    std::string(data.dictionary()[first.unit])};
        auto points = isDistribution ? intervalMeans(series) : pointsOf(series, chart.shows);
        std::erase_if(points, [range = selection.timeRange()](const ChartPoint& point) {
            return !range.contains(point.timeNs);
        });
        chart.lines.push_back({.points = std::move(points)});
        found.push_back({first.name, first.resource, first.attributes, std::move(chart)});
    }
    return found;
}

} // namespace spanfire::query
