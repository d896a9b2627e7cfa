#pragma once

#include "model/ingest/import.h"
#include "model/store/snapshot.h"

#include <memory>
#include <string>
#include <vector>

namespace spanfire::core {

std::vector<ingest::Input> inputsNamed(const std::vector<std::string>& names);

struct Loaded {
    std::shared_ptr<const store::Snapshot> snapshot;
    ingest::ImportReport report;
};

/// Reads a lone workspace in place, and anything else through a temporary one.
Result<Loaded> loadSources(const std::vector<std::string>& names,
                           const ingest::ImportOptions& options);

} // namespace spanfire::core
