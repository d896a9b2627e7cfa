#pragma once

#include "model/query/samples.h"

/// When `store::Workspace::excerpt` may stand in for a whole workspace.
namespace spanfire::query {

/// The selection names a span or a trace, and nothing that other data could have a say in.
inline bool suitsExcerpt(const Selection& selection) {
    return (selection.span || selection.trace) && selection == Selection{.type = selection.type,
                                                                         .span = selection.span,
                                                                         .trace = selection.trace,
                                                                         .own = selection.own};
}

/// These samples of an excerpt are what the whole workspace would give. Readings depend on their
/// neighbours in time, and the reason for having no samples depends on everything.
inline bool standsForWhole(const SampleSet& samples) {
    return samples.type && samples.type->allDelta && samples.tree.size() > 1;
}

} // namespace spanfire::query
