#pragma once

#include "model/store/merged_dictionary.h"
#include "model/store/new_rows.h"

#include <functional>
#include <vector>

namespace spanfire::store {

/// Turns listed profiles into those of a snapshot: their headers and summaries, and as far as the
/// extent has them their links and labels. Their samples go to `chunks` unread, and their sources
/// are left out. It works within the transaction that listed them.
///
/// `advance` is told of each number of profiles that are done, and may fail to stop the work.
Result<std::vector<StoredProfile>>
loadProfiles(Database& database, std::int64_t format, const NewRows& rows,
             MergedDictionary& dictionary, ChunkCache& chunks,
             const std::function<Result<void>(std::size_t)>& advance);

} // namespace spanfire::store
