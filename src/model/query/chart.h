#pragma once

#include "model/base/ids.h"
#include "model/base/time.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::query {

/// A time range cut into equal parts.
struct TimeBins {
    TimeRange range;
    std::size_t count = 1;

    double widthNs() const {
        return (static_cast<double>(range.lengthNs()) + 1) / static_cast<double>(count);
    }
    /// For a time in the range.
    std::size_t binOf(std::int64_t timeNs) const {
        return std::min(
            static_cast<std::size_t>(static_cast<double>(timeNs - range.firstNs) / widthNs()),
            count - 1);
    }
    std::int64_t middleNs(std::size_t bin) const {
        return range.firstNs +
               static_cast<std::int64_t>((static_cast<double>(bin) + 0.5) * widthNs());
    }
};

struct ChartPoint {
    std::int64_t timeNs = 0;
    double value = 0;

    bool operator==(const ChartPoint&) const = default;
};

struct ChartLine {
    std::string label;
    std::vector<ChartPoint> points; ///< In order of time.
};

/// One measurement that says which span it was taken in.
struct ChartExemplar {
    ChartPoint point;
    TraceId trace;
    SpanId span{};
};

/// Values over time.
struct Chart {
    enum class Shows {
        Values,
        Rate,      ///< The unit per second. An exemplar's value is then not on the same scale.
        Quantiles, ///< Of what was measured since the point before.
    };

    Shows shows = Shows::Values;
    std::string unit;
    bool isBinned = false; ///< One line, with a point in the middle of every bin.
    std::vector<ChartLine> lines;
    std::vector<ChartExemplar> exemplars;
    std::string name; ///< Of the sample type or the metric.
};

/// A value per second, of the sample type or metric with this name: "4.20 MiB/s". CPU time per
/// second is "1.25 cores", and wall or waiting time per second is "3 threads".
std::string formatRate(double perSecond, std::string_view name, std::string_view unit);

/// "12.3 ms", or `formatRate` for a rate.
std::string formatChartValue(const Chart& chart, double value);

} // namespace spanfire::query
