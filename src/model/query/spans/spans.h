#pragma once

#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"
#include "model/query/selection/selection.h"

#include <span>
#include <stop_token>
#include <vector>

namespace spanfire::query {

/// The spans that a selection describes, depth first: a `span` with its descendants, those of a
/// `trace`, those named `operation`, the requests in a band, or else all of them. A matcher on
/// `span.*` tests the span itself here; other keys are looked up on it, its scope and resource, and
/// its ancestors. A key that only samples have keeps the spans that hold such samples.
Result<std::vector<SpanIndex>> selectSpans(const Dataset& data, const Selection& selection,
                                           std::stop_token stop = {});

struct SpanRow {
    SpanIndex span = kNoSpan;
    Cost own;
    Cost withDescendants; ///< Across services.
};

/// What each of the spans costs, in the order given. Of the selection, only the type, its kind and
/// the stack filters count; so with a `focus`, this is what each span spent in that function.
Result<std::vector<SpanRow>> spanCosts(const Dataset& data, const Selection& selection,
                                       std::span<const SpanIndex> spans, std::stop_token stop = {});

/// `selectSpans` with their costs, slowest first. A limit of zero keeps all.
Result<std::vector<SpanRow>> listSpans(const Dataset& data, const Selection& selection,
                                       std::size_t limit = 0, std::stop_token stop = {});

} // namespace spanfire::query
