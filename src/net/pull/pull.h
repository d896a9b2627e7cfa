#pragma once

#include "model/ingest/import.h"
#include "net/pull/backends.h"
#include "net/pull/request.h"

namespace spanfire::net {

/// Copies what the workspace lacks of the request, and returns once that is committed. What was
/// stored before a failure stays, and the same pull then brings the rest. It waits for any other
/// pull of this process. Of the options, `stop` and `progress` apply. Without a `sourceName`, each
/// backend is a source.
ingest::ImportReport pull(ingest::Ingest& ingest, const Backends& backends, PullRequest request,
                          const ingest::ImportOptions& options = {},
                          const std::string& sourceName = {});

} // namespace spanfire::net
