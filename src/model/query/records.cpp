#include "model/query/records.h"

#include "model/query/selection/filter.h"

#include <algorithm>

namespace spanfire::query {

std::size_t logCount(const Dataset& data) {
    return data.snapshot().logs.size();
}

const data::LogRecord& logAt(const Dataset& data, std::uint32_t position) {
    return data.snapshot().logs[position];
}

std::size_t metricPointCount(const Dataset& data) {
    return data.snapshot().metrics.size();
}

Result<std::vector<std::uint32_t>>
selectMetricPoints(const Dataset& data, const Selection& selection, std::stop_token stop) {
    auto filter = Filter::compile(data, selection.where);
    SPANFIRE_TRY(filter);
    const auto& points = data.snapshot().metrics;
    std::vector<std::uint32_t> found;
    for (std::uint32_t at = 0; at < points.size(); ++at) {
        if (at % 4096 == 0 && stop.stop_requested())
            return cancelled();
        const auto& point = points[at];
        if (selection.timeRange().contains(point.timeNs) &&
            filter->accepts(
                {{&points.sources[at], 1}, point.attributes, point.scope, point.resource}))
            found.push_back(at);
    }
    std::ranges::stable_sort(found, {}, [&](auto at) { return points[at].timeNs; });
    return found;
}

const data::MetricPoint& metricPointAt(const Dataset& data, std::uint32_t position) {
    return data.snapshot().metrics[position];
}

std::size_t sampleCount(const Dataset& data) {
    std::size_t count = 0;
    for (std::uint32_t profile = 0; profile < data.profileCount(); ++profile)
        count += data.rowsOf(profile).size();
    return count;
}

const store::Dropped& droppedFrom(const Dataset& data) {
    return data.snapshot().dropped;
}

} // namespace spanfire::query
