#pragma once

#include "model/data/batch.h"
#include "model/store/snapshot.h"

#include <cstdint>
#include <vector>

namespace spanfire::test {

/// Spans, log records and metric points that use every field and kind that OTLP has.
data::Batch everyField();

/// A sorted hash for each span, log record and metric point, whatever its dictionary.
std::vector<std::uint64_t> recordHashes(const store::Snapshot& snapshot);

} // namespace spanfire::test
