#pragma once

#include "model/query/chart.h"

#include <QString>

#include <vector>

namespace spanfire::views {

struct StripTick {
    double value = 0;
    QString label;
};

/// At most this many round local times; a tick's value is nanoseconds from the view's start.
/// Times that are no dates count from `originNs`.
std::vector<StripTick> clockTicks(const TimeRange& view, int most, std::int64_t originNs);
/// Up to three round durations for a logarithmic axis.
std::vector<StripTick> durationTicks(double shortestNs, double longestNs);
/// Up to three round values.
std::vector<StripTick> valueTicks(const query::Chart& chart, double lowest, double highest);

} // namespace spanfire::views
