#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <cstdint>
#include <stop_token>
#include <vector>

/// Single records, for the layers above, which do not know how a snapshot keeps them.
namespace spanfire::query {

std::size_t logCount(const Dataset& data);
/// By a position that `selectLogs` gave.
const data::LogRecord& logAt(const Dataset& data, std::uint32_t position);

std::size_t metricPointCount(const Dataset& data);
/// Positions in order of time. Of the selection, the matchers and the time range apply.
Result<std::vector<std::uint32_t>>
selectMetricPoints(const Dataset& data, const Selection& selection, std::stop_token stop = {});
const data::MetricPoint& metricPointAt(const Dataset& data, std::uint32_t position);

/// Stored rows, whatever their types.
std::size_t sampleCount(const Dataset& data);
const store::Dropped& droppedFrom(const Dataset& data);

} // namespace spanfire::query
