#pragma once

#include "views/state/app_state.h"

#include <filesystem>
#include <stop_token>

/// These run on a worker. They keep the state only for the pages' rows to act on later.
namespace spanfire::views {

Result<DetailsPage> spanPage(AppState* state, const query::Dataset& data,
                             const query::Selection& selection, query::SpanRef span,
                             std::stop_token stop);

/// With a source folder, the function's lines come with their text.
Result<DetailsPage> framePage(AppState* state, const query::Dataset& data,
                              const query::Selection& selection, const FrameRef& frame,
                              const std::filesystem::path& sourceFolder, std::stop_token stop);

/// What the workspace holds.
DetailsPage overviewPage(const query::Dataset& data);

} // namespace spanfire::views
