#pragma once

#include "model/ingest/import.h"
#include "model/store/snapshot.h"

#include <memory>
#include <string>
#include <vector>

namespace spanfire::core {

/// `ingest::importInputs` for SOURCE arguments, which may also be http(s) URLs. Those are fetched
/// first, one after another, and named without their user and password.
ingest::ImportReport importSources(ingest::Ingest& ingest, const std::vector<std::string>& names,
                                   const ingest::ImportOptions& options);

/// A SOURCE argument as it may be shown or saved: a URL loses its user and password.
std::string shownName(const std::string& name);

/// Whether the sources are one workspace, to which the options add nothing.
bool readsInPlace(const std::vector<std::string>& names, const ingest::ImportOptions& options);

struct Loaded {
    std::shared_ptr<store::Workspace> workspace;
    ingest::ImportReport report;
};

/// Reads a lone workspace in place, and anything else through a temporary one.
Result<Loaded> loadSources(const std::vector<std::string>& names,
                           const ingest::ImportOptions& options);

} // namespace spanfire::core
