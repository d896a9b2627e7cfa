#pragma once

#include "model/store/keys.h"

/// The `also_imported` table: records that were received first, and so lie in a segment that
/// retention drops, and that a file then brought again. Retention must keep those.
namespace spanfire::store {

class Database;
class SegmentWriter;

/// For a span, log record or metric point in a received segment.
void markRecordImported(Database& database, Key key, std::int64_t source);
/// Does nothing for a profile that is in an imported segment.
void markProfileImported(Database& database, std::int64_t profile, std::int64_t source);

bool anyAlsoImported(Database& database);

/// Copies the marked records of a segment that is about to be dropped into `imported`, under the
/// source that imported them. Returns their keys, without those of profiles.
Result<std::vector<Key>> keepAlsoImported(Database& database, std::int64_t segment,
                                          SegmentWriter& imported);

} // namespace spanfire::store
