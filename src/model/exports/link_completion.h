#pragma once

#include "model/data/batch.h"

#include <set>
#include <span>

/// What profiles take from the spans that they link to, where no whole dataset is at hand.
namespace spanfire::exports {

/// An OTLP link names a trace and a span, and a label often gives only a span or a local root.
data::Link completed(data::Link link, const data::Span& target);

/// The spans that would give a link its trace id, or a profile its resource.
std::set<SpanId> spansWantedBy(const data::Batch& batch);

/// Completes the links, and states the resources that profiles without one adopt. As in a query,
/// each sample takes its own span's where they disagree. The spans' resources are in the batch's
/// dictionary.
void completeFrom(data::Batch& batch, std::span<const data::Span> spans);

} // namespace spanfire::exports
