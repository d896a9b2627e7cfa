#pragma once

#include "model/query/samples/samples.h"

#include <memory>
#include <string>
#include <vector>

namespace spanfire::layout {

/// A sample as a stretch of its thread's time. Those of one track never overlap.
struct TimedSample {
    std::int64_t takenNs = 0;
    std::int64_t startNs = 0; ///< Later than `takenNs` only where several samples share that time.
    std::int64_t endNs = 0;   ///< Not included.
    query::Node node = 0;     ///< Its leaf in `ThreadChart::tree`.
    /// How many frames, from the root, go on from the sample before. None do after idle time.
    std::uint32_t continued = 0;
};

struct TrackSpan {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    query::SpanIndex span = query::kNoSpan;
};

/// Entry i is the sum of a track's first i samples, so it has one entry more than the track.
using RunningCosts = std::vector<query::Cost>;

/// What one thread did. Samples that name no thread make one track for their process.
struct ThreadTrack {
    std::string name;
    std::string process;                ///< Its service, pod or process id; may be empty.
    std::string id;                     ///< The thread's number; may be empty.
    bool sharesName = false;            ///< With another thread of its process.
    std::uint64_t identity = 0;         ///< The same in a later dataset.
    std::vector<query::Matcher> filter; ///< Together, these select the thread.
    std::vector<TimedSample> samples;   ///< In order of time; never empty.
    RunningCosts costs;
    std::uint32_t depth = 0; ///< Of its deepest stack.
    /// The spans that ran on the thread. Those of one lane are in order and do not overlap.
    std::vector<std::vector<TrackSpan>> lanes;
    std::size_t spansLeftOut = 0; ///< They overlap more than the lanes can hold.

    /// Of the samples that were taken in this time.
    query::Cost costDuring(const TimeRange& time) const;
};

/// Samples on a clock, thread by thread.
///
/// A sample of time lasts as long as its value says, and any other as long as the usual interval
/// between samples. It is cut short by the thread's next sample, and stretched to it if that comes
/// only a little late. What remains between samples is idle time. Samples of 10 ms that were taken
/// at 0, 11, 20 and 60 ms give:
///
///     0          11       20         30                            60         70
///     [ first    ][ second][ third   ]                             [ fourth   ]
struct ThreadChart {
    std::shared_ptr<const query::CallTree> tree;
    std::vector<std::uint32_t> depths; ///< By node; the root's is 0.
    std::vector<ThreadTrack> tracks;   ///< The busiest first.
    TimeRange time;                    ///< Of all tracks. Either all times are dates, or none is.
    /// The value for each nanosecond that is usual while a thread runs: a bar of full height.
    double busyRate = 1;
    query::Cost untimed; ///< Samples that have no time on this clock, and so are on no track.

    /// How many frames two stacks have in common, from the root.
    std::uint32_t sharedDepth(query::Node one, query::Node other) const;
};

/// The set must have its tree and have kept its samples. There are no tracks if none has a time.
/// With `wholeSpans`, the chart's time takes in the tracks' spans too.
Result<ThreadChart> threadChart(const query::Dataset& data,
                                const std::shared_ptr<const query::SampleSet>& samples,
                                bool wholeSpans, std::stop_token stop = {});

/// `to - from` for two entries of `RunningCosts`.
query::Cost costBetween(const query::Cost& from, const query::Cost& to);

} // namespace spanfire::layout
