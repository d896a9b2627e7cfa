#pragma once

#include "model/query/overview.h"
#include "model/store/workspace.h"

#include <optional>

/// An overview joins every sample to its span, and a span may arrive at any time. So it cannot be
/// added up from the parts of a workspace. It is stored whole instead, and holds for one commit.
namespace spanfire::query {

/// Reads all spans and values of the latest commit.
Result<void> storeOverview(store::Workspace& workspace, const store::ReadControl& control = {});

/// Without its sources. Nothing unless this release stored one for the dataset's commit.
std::optional<Overview> storedOverview(const Dataset& data);

} // namespace spanfire::query
