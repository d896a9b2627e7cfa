#pragma once

#include "model/base/result.h"
#include "model/data/span.h"
#include "model/store/extent.h"
#include "model/store/id_index.h"

#include <absl/container/flat_hash_set.h>

#include <optional>

/// From an extent's bounds to the rows within them, through the stored indexes.
namespace spanfire::store {

/// From its start to its end, as a time range selects it.
TimeRange timeCoveredBy(const data::Span& span);

void writeBlockTime(Database& database, std::int64_t block, std::span<const data::Span> spans);

struct WithinBounds {
    IdHolders rows;
    /// The spans to keep. They go by id alone, since a link may name no trace and several traces
    /// may use its id.
    absl::flat_hash_set<SpanId> spans;
};

/// Nothing if most of the workspace lies within them, so that reading all of it is quicker.
Result<std::optional<WithinBounds>> findWithinBounds(Database& database, const Extent& extent);

/// The first two profiles of each shape.
std::vector<std::int64_t> profilesOfEachShape(Database& database);

} // namespace spanfire::store
