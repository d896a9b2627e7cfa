#pragma once

#include "model/store/snapshot.h"
#include "model/store/sqlite.h"

namespace spanfire::store {

/// As `Workspace::excerpt`.
Result<std::shared_ptr<const Snapshot>> readExcerpt(Database& database, SpanId span, TraceId trace);

} // namespace spanfire::store
