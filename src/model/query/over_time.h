#pragma once

#include "model/query/chart.h"
#include "model/query/dataset.h"
#include "model/query/selection/selection.h"
#include "model/query/selection/trace_scope.h"

#include <stop_token>
#include <vector>

namespace spanfire::query {

/// How many spans started when and took how long. Its rows are equal on a logarithmic scale.
struct LatencyHeatmap {
    struct Cell {
        std::uint32_t spans = 0;
        std::uint32_t errors = 0;
        SpanRef longest;
        std::int64_t longestNs = 0;
    };

    TimeBins bins;
    std::size_t rows = 1;
    double shortestNs = 1; ///< The lower edge of row 0.
    double longestNs = 10; ///< The upper edge of the last row.
    std::int64_t spans = 0;
    std::vector<Cell> cells; ///< Column by column.

    const Cell& at(std::size_t bin, std::size_t row) const { return cells[bin * rows + row]; }
    /// From 0 at `shortestNs` to 1 at `longestNs`, and back.
    double heightOf(double durationNs) const;
    double durationAt(double height) const;
};

/// Counts the spans that a duration band would pick from: those of the selection's operation, else
/// its requests.
Result<LatencyHeatmap> latencyHeatmap(const Dataset& data, const Selection& selection,
                                      const TimeBins& bins, std::size_t rows,
                                      std::stop_token stop = {});

/// The selected samples as a rate for each bin; for snapshots and cumulative types, each process's
/// readings. Samples with no time of their own are spread over their span or profile.
Result<Chart> samplesOverTime(const Dataset& data, const Selection& selection, const TimeBins& bins,
                              std::stop_token stop = {});

/// From the first to the last dated record of any signal. If nothing has a date, it is the time of
/// the samples on their own clock.
TimeRange fullTimeRange(const Dataset& data);

} // namespace spanfire::query
