#pragma once

#include "model/query/chart.h"
#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::query {

struct MetricInfo {
    std::string name;
    std::string unit;
    std::string description;
    data::MetricKind kind = data::MetricKind::Gauge;
    std::int64_t points = 0;

    bool operator==(const MetricInfo&) const = default;
};

/// "gauge", "sum", "histogram", "exponential histogram", "summary".
std::string_view nameOf(data::MetricKind kind);

/// Sorted by name.
std::vector<MetricInfo> metricCatalog(const Dataset& data);

/// A line for each series of a gauge or a sum, the largest first, with counters as rates; and for a
/// histogram, each service's p50, p95 and p99. Of the selection, the matchers and the time range
/// apply.
Result<Chart> metricChart(const Dataset& data, const Selection& selection, std::string_view name,
                          std::stop_token stop = {});

/// One series of one resource.
struct MetricSeries {
    data::StringId name{};
    data::ResourceId resource{};
    data::AttributesId attributes{};
    Chart chart; ///< One line: counters as rates, and distributions as the mean of each interval.
};

/// Every series of every metric, in one pass. The selection applies as in `metricChart`.
Result<std::vector<MetricSeries>> metricSeries(const Dataset& data, const Selection& selection);

} // namespace spanfire::query
