#pragma once

#include "model/analysis/compare/diff.h"
#include "views/state/app_state.h"

namespace spanfire::views {

/// Two sources, labelled by their file names where those differ.
analysis::Sides fileSides(const std::string& base, const std::string& next);

/// Selects the deploy's service and compares its two versions, in one step of history.
void compareVersions(AppState& state, const query::Deploy& deploy);

/// Keeps the sides of the comparison, and changes how they are made comparable.
void rescale(AppState& state, const analysis::Scaling& scaling);

/// What the window's comparison and selection ask for together.
struct DiffRequest {
    analysis::Sides sides;
    analysis::DiffOptions options;
};
DiffRequest diffRequestOf(const analysis::Sides& comparison, query::Selection shared);

/// The comparison that a selection suggests: its duration band against typical requests, its time
/// range against the time before, its pod or other attribute against the rest, the last deploy, or
/// the two sources.
Result<analysis::Sides> suggestedSides(const query::Dataset& data, const query::Selection& selected,
                                       const std::vector<std::string>& sources,
                                       std::stop_token stop);

} // namespace spanfire::views
