#pragma once

#include "model/query/samples/samples.h"

/// When `store::Workspace::excerpt` may stand in for a whole workspace.
namespace spanfire::query {

/// Whether the selection names at most a span or a trace, and nothing that depends on data outside
/// the excerpt.
inline bool suitsExcerpt(const Selection& selection) {
    return selection == Selection{.type = selection.type,
                                  .span = selection.span,
                                  .trace = selection.trace,
                                  .own = selection.own,
                                  .focus = selection.focus,
                                  .ignore = selection.ignore,
                                  .hide = selection.hide};
}

/// Whether these samples of an excerpt are what the whole workspace would give. That can fail in
/// three ways: readings depend on their neighbours in time, which functions share a name depends on
/// other profiles' stacks, and the reason for having no samples depends on everything.
inline bool standsForWhole(const Dataset& excerpt, const Selection& selection,
                           const SampleSet& samples) {
    if (samples.groups.empty() || !selection.picksSpans())
        return !samples.groups.empty();
    const auto isInferred = [&](FrameId frame) {
        return excerpt.frames()[frame].inferredFromPaths;
    };
    return samples.type->allDelta && std::ranges::none_of(samples.tree.frame, isInferred) &&
           std::ranges::none_of(samples.functions, isInferred, &FunctionRow::frame);
}

} // namespace spanfire::query
