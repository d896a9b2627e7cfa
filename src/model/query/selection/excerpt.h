#pragma once

#include "model/query/samples/samples.h"

/// When `store::Workspace::excerpt` may stand in for a whole workspace.
namespace spanfire::query {

/// The selection names at most a span or a trace, and nothing that other data could have a say in.
inline bool suitsExcerpt(const Selection& selection) {
    return selection == Selection{.type = selection.type,
                                  .span = selection.span,
                                  .trace = selection.trace,
                                  .own = selection.own,
                                  .focus = selection.focus,
                                  .ignore = selection.ignore,
                                  .hide = selection.hide};
}

/// These samples of an excerpt are what the whole workspace would give. Readings depend on their
/// neighbours in time, and the reason for having no samples depends on everything.
inline bool standsForWhole(const Selection& selection, const SampleSet& samples) {
    return !samples.groups.empty() && (samples.type->allDelta || !selection.picksSpans());
}

} // namespace spanfire::query
