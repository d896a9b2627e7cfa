#pragma once

#include "model/formats/read.h"
#include "model/store/snapshot.h"

#include <filesystem>

namespace spanfire::ingest {

/// Yields all that a workspace holds, as batches under the names of their first sources.
Result<formats::ReadReport> readWorkspace(const std::filesystem::path& path,
                                          const formats::BatchSink& sink);

} // namespace spanfire::ingest
