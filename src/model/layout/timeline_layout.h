#pragma once

#include "model/query/spans/trace_waterfall.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace spanfire::layout {

struct AxisTick {
    std::int64_t offsetNs = 0;
    std::string label;
};

/// At most `most` round offsets within the range, labelled finely enough to differ.
std::vector<AxisTick> axisTicks(TimeRange offsets, int most);

/// Positions of the sorted times that lie in the window, at least `stepNs` apart. The work follows
/// the size of the result.
std::vector<std::size_t> spacedTimes(std::span<const std::int64_t> times, TimeRange window,
                                     std::int64_t stepNs);

/// The same for rows in order of start, with the last one that starts before the window.
std::vector<std::uint32_t> spacedRows(const query::Waterfall& waterfall,
                                      std::span<const std::uint32_t> rows, TimeRange window,
                                      std::int64_t stepNs);

/// The same for sorted ranges that do not overlap: those less than `stepNs` apart become one.
std::vector<TimeRange> joinedRanges(std::span<const TimeRange> ranges, TimeRange window,
                                    std::int64_t stepNs);

} // namespace spanfire::layout
