#pragma once

#include "model/formats/read.h"
#include "model/store/workspace.h"

#include <filesystem>

namespace spanfire::ingest {

/// Yields all that a workspace holds, as batches under the names of their first sources. Its notes
/// go straight to `target`.
Result<formats::ReadReport> readWorkspace(const std::filesystem::path& path,
                                          const formats::BatchSink& sink, store::Workspace& target);

} // namespace spanfire::ingest
