#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <memory>
#include <stop_token>

namespace spanfire::analysis {

/// Spans in the form of a profile, so that all that shows samples can show them. A stack is the
/// path to a span, a frame is named "service: span", the value is the span's self time, and each
/// span counts as one sample.
struct SpanProfile {
    std::shared_ptr<const query::Dataset> data;
    /// What is left to ask of `data`: the type and the stack filters.
    query::Selection selection;
};

/// Whether the data has spans and no profile, so that a span profile stands in for the samples.
bool needsSpanProfile(const query::Dataset& data);
bool isSpanProfile(const query::SampleType& type);

/// The selected spans with their descendants, merged by path. A path starts at the outermost
/// selected span, and the wait for a span that is not selected is its caller's self time.
Result<SpanProfile> spanProfile(const query::Dataset& data, const query::Selection& selection,
                                std::stop_token stop = {});

} // namespace spanfire::analysis
