#pragma once

#include "model/base/ids.h"
#include "model/base/time.h"

#include <optional>

namespace spanfire::store {

/// How much of a workspace a snapshot holds. The default is all of it. Samples are not part of
/// this, since a snapshot reads them when they are asked for.
///
/// A question starts with the least that it is likely to need. `top --span ID` takes the stacks,
/// and the spans and profiles around that id. If a query then comes to something that the snapshot
/// lacks, it throws `WiderExtentNeeded`, and `query::askOf` asks again. So an extent decides what a
/// question costs, and never its answer.
struct Extent {
    bool stacks = true;
    bool labels = true; ///< Of samples.
    bool spans = true;  ///< With the links from samples to them.
    bool logsAndMetrics = true;
    /// Without it there are only the profiles within the bounds, and the first two of each shape.
    /// See `shapeOf`.
    bool allProfiles = true;

    /// Bounds on `spans`. They keep the traces that have this span, this id, or a span or a sample
    /// in this time; and the profiles that link to those traces, or overlap that time.
    SpanId span{};
    TraceId trace;
    std::optional<TimeRange> time;

    /// The sources, and the dictionary's functions and resources.
    static Extent least() { return {false, false, false, false, false}; }

    bool isBounded() const { return span != SpanId{} || trace || time; }
    bool hasAllSpans() const { return spans && !isBounded(); }

    Extent withAllProfiles() const {
        return {stacks, labels, spans, logsAndMetrics, true, span, trace, time};
    }
    /// The same with every span and every profile.
    Extent unbounded() const { return {stacks, labels, true, logsAndMetrics, true}; }

    bool operator==(const Extent&) const = default;
};

struct WiderExtentNeeded {
    Extent extent;
};

} // namespace spanfire::store
