#pragma once

#include "model/layout/thread_tracks.h"

#include <functional>

/// What shows of a thread's track at one zoom. The work follows the pixels, not the samples.
namespace spanfire::layout {

/// A stretch of time across some pixels.
struct TimeScale {
    TimeRange time;
    double pixelNs = 1; ///< The least length that is worth drawing.
};

/// A function on the stack for some time: a box of a flame chart.
struct ChartBox {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    query::Node node = 0;
    std::uint32_t row = 0;    ///< 0 for the outermost frame.
    std::uint32_t sample = 0; ///< One of the track's samples that has this frame.
};

/// The boxes of the rows from `firstRow` to `lastRow`, both included. Where several samples fall in
/// one pixel, a typical one stands for all.
std::vector<ChartBox> chartBoxes(const ThreadChart& chart, const ThreadTrack& track,
                                 const TimeScale& scale, std::uint32_t firstRow,
                                 std::uint32_t lastRow);

/// The unbroken run of samples that have one sample's frames down to this row.
struct ChartRun {
    TimeRange time;
    query::Cost cost;
};
ChartRun runAround(const ThreadTrack& track, std::uint32_t sample, std::uint32_t row);

/// The magnitude of the costs in each of `count` equal parts of the time, for each nanosecond. A
/// sample's cost is spread over its length.
std::vector<double> ratesOverTime(const ThreadTrack& track, const RunningCosts& costs,
                                  const TimeRange& time, std::size_t count);

/// One span of a lane, or a run of neighbours that are each too thin to draw.
struct LanePiece {
    TrackSpan span; ///< The first, with the end of the last.
    bool merged = false;
};
std::vector<LanePiece> lanePieces(const std::vector<TrackSpan>& lane, const TimeScale& scale);

/// The samples that have certain functions on their stacks.
struct ChartMarks {
    std::vector<bool> frames;         ///< By frame.
    std::vector<RunningCosts> tracks; ///< Of those samples alone.
    query::Cost cost;
};
Result<ChartMarks> markFunctions(const ThreadChart& chart, const query::Frames& frames,
                                 const std::function<bool(query::FrameId)>& isWanted,
                                 std::stop_token stop = {});

} // namespace spanfire::layout
