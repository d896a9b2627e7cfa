#pragma once

#include "model/query/spans/span_tree.h"

#include <span>
#include <vector>

namespace spanfire::query {

/// A time in which a request was waiting for this span itself, and for none of its children.
struct CriticalStep {
    SpanIndex span = kNoSpan;
    TimeRange time;

    bool operator==(const CriticalStep&) const = default;
};

/// When the span ran. A start before 1970 counts as zero.
TimeRange timeOf(const data::Span& span);

/// The steps that decide how long these spans took together, in order of time and without overlap.
///
/// A span is on the path itself wherever `keepCriticalParts` has it wait for no child. Nobody waits
/// for the consumer of a message, and a child that outlasts its parent hides none of its siblings.
///
///     A  ====================      steps: A, B, A, C, A
///       B  ====
///       C        ==========
///       D         ====             D is not on the path, since A waits for C anyway
std::vector<CriticalStep> criticalPath(const SpanTree& tree, std::span<const SpanIndex> tops);

} // namespace spanfire::query
