#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"
#include "model/store/workspace.h"

#include <functional>

/// Asking a workspace one question, and reading no more of it than that needs.
namespace spanfire::query {

/// What the selection's samples, summed by stack, are likely to need.
store::Extent extentOfSamples(const Selection& selection);
/// What a list of the selection's spans with their costs is likely to need.
store::Extent extentOfSpans(const Selection& selection);

/// Gives the question a dataset of this extent. It is asked again if it turns out to need a wider
/// one, or if retention drops what it is reading, so it must print nothing before its last query.
Result<void> askOf(store::Workspace& workspace, store::Extent extent,
                   const store::ReadControl& control,
                   const std::function<Result<void>(const Dataset&)>& question);

} // namespace spanfire::query
