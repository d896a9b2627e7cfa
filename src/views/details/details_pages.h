#pragma once

#include "views/state/app_state.h"

#include <filesystem>
#include <stop_token>

/// These run on a worker. They keep the state only for the pages' rows to act on later.
namespace spanfire::views {

/// For a row's bar.
double shareOfCost(const query::Cost& part, const query::Cost& whole);

Result<DetailsPage> spanPage(AppState* state, const query::Dataset& data,
                             const query::Selection& selection, query::SpanRef span,
                             std::stop_token stop);

/// With a source folder, the function's lines come with their text.
Result<DetailsPage> framePage(AppState* state, const query::Dataset& data,
                              const query::Selection& selection, const FrameRef& frame,
                              const std::filesystem::path& sourceFolder, std::stop_token stop);

/// What the workspace holds. The labels' costs are of this sample type.
Result<DetailsPage> overviewPage(AppState* state, const query::Dataset& data,
                                 const std::string& type, std::stop_token stop);

} // namespace spanfire::views
