#pragma once

#include "model/formats/otlp/revision.h"
#include "model/store/replay.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::ingest {

struct RebuildOptions {
    /// Overrides the detected revision. Without it, a message that fits two keeps the one it had.
    std::optional<formats::otlp::Revision> revision;
    /// Leaves alone the messages that are now read as another revision.
    std::optional<formats::otlp::Revision> only;
};

struct RebuildReport : store::Replayed {
    std::vector<std::string> warnings; ///< Each starts with its source's name.
};

/// Decodes the stored OTLP Profiles messages again. If one of them fails, nothing changes.
Result<RebuildReport> rebuild(store::Workspace& workspace, const RebuildOptions& options = {});

} // namespace spanfire::ingest
