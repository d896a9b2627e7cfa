#pragma once

#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"
#include "model/query/selection/selection.h"

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

namespace spanfire::query {

struct TraceRow {
    SpanIndex span = kNoSpan; ///< None for a run, and for the placeholder of a missing parent.
    SpanId id{};
    std::uint32_t parent = 0; ///< The parent's row; a root has its own row here.
    std::uint32_t depth = 0;
    std::uint32_t size = 1; ///< This row and its descendants', which follow it.
    TimeRange time;         ///< A placeholder's is that of its children.
    Cost own;
    Cost withDescendants;
    std::vector<std::int64_t> sampleTimes; ///< The times of the span's own timed samples, sorted.
    std::vector<std::uint32_t> logs;       ///< Positions in `Snapshot::logs`, in order of time.
    std::vector<std::int64_t> logTimes;
    std::vector<std::int64_t> eventTimes; ///< Sorted.
    /// The times at which this span itself is on the critical path, in order.
    std::vector<TimeRange> critical;
    TimeRange criticalWithDescendants; ///< The time in which its parent waits for it.
    bool failed = false;
    bool failedBelow = false;
    /// Of a run of like siblings, which `layout::foldRuns` makes: their rows, in order of start.
    std::vector<std::uint32_t> members;
    std::vector<std::uint32_t> failedMembers;

    bool isRun() const { return !members.empty(); }
    bool isPlaceholder() const { return span == kNoSpan && !isRun(); }
};

/// How long the row itself is on the critical path.
std::int64_t criticalNs(const TraceRow& row);

/// A service's part of a trace. A call that has no span below it counts for the service, database
/// or queue that it names. Where another service answered it, the rest of the call's time is
/// neither's, and has a share of its own: "web → cart".
struct ServiceShare {
    std::string name;
    bool isBetweenServices = false;
    std::int64_t criticalNs = 0;
    SpanIndex longestStep = kNoSpan; ///< The span with the longest step of the critical path.
};

/// Steps of the critical path that follow one another in one service.
struct CriticalStretch {
    TimeRange time;
    std::size_t service = 0; ///< A position in `Waterfall::services`.
};

/// One trace, depth first with siblings in order of start.
struct Waterfall {
    TraceId trace;
    TimeRange time;
    std::vector<TraceRow> rows;
    std::optional<SampleType> type; ///< Of the costs; none without profiles.
    std::int64_t spans = 0;
    std::int64_t errors = 0;
    std::vector<ServiceShare> services; ///< All of the trace's, the most critical time first.
    std::vector<CriticalStretch> criticalPath;

    /// The row's span or, for a run, the first of its spans.
    SpanIndex spanOf(const TraceRow& row) const {
        return row.isRun() ? rows[row.members[0]].span : row.span;
    }

    /// The row with this id. If there are several, the row of `span`, or else the first.
    std::optional<std::uint32_t> rowOf(SpanId id, SpanIndex span = kNoSpan) const;
};

/// Of the selection, only the type, its kind and the stack filters count. No rows if the data has
/// no span of the trace.
Result<Waterfall> waterfallOf(const Dataset& data, TraceId trace, const Selection& selection,
                              std::stop_token stop = {});

/// Only the parts of a selection that say what is measured, and not which records are picked.
Selection measureOf(const Selection& selection);

enum class Example { Slowest, Newest };

struct TraceChoice {
    TraceId trace;     ///< Zero if the selection keeps no span.
    bool kept = false; ///< `trace` is the preferred trace, and not an example.
};

/// A trace that stands for a selection: the preferred one if it has a selected span.
Result<TraceChoice> chooseTrace(const Dataset& data, const Selection& selection, TraceId preferred,
                                Example otherwise, std::stop_token stop = {});

} // namespace spanfire::query
