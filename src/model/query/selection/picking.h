#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <span>
#include <vector>

/// From the part of a selection that picks spans to those spans and their samples.
namespace spanfire::query {

/// The spans that `span`, `trace`, `operation` and the band pick, depth first. A `span` that is
/// missing stands for the orphans that name it as their parent.
Result<std::vector<SpanIndex>> pickSpans(const Dataset& data, const Selection& selection);

struct SplitMatchers {
    std::vector<Matcher> onSpans;
    std::vector<Matcher> onSamples; ///< Matchers that need a key, or a source, that no span has.
};

SplitMatchers splitMatchers(const Dataset& data, const std::vector<Matcher>& matchers);

/// The spans that have no ancestor among the given ones, which must be in depth-first order.
std::vector<SpanIndex> topmost(const SpanTree& tree, std::span<const SpanIndex> spans);

/// The same spans with all of their descendants, each once.
std::vector<SpanIndex> withDescendants(const SpanTree& tree, std::span<const SpanIndex> spans);

/// Whether a record whose span is not known is picked by the ids that it carries.
bool picksIds(const Selection& selection, const data::Link& ids);

/// The runs that a selection picks by span id, sorted.
Result<std::vector<Run>> pickRuns(const Dataset& data, const Selection& selection);

} // namespace spanfire::query
