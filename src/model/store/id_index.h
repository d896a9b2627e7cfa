#pragma once

#include "model/base/ids.h"
#include "model/base/result.h"

#include <cstdint>
#include <set>
#include <vector>

/// The stored index from a span or trace id to the blocks of spans and the profiles that hold it.
///
/// Ids are random, so a B-tree with a row for each would rewrite a page for every span. This is a
/// log-structured index instead. A segment's newest rows are in no index, and every search reads
/// them. Once they hold some thousand ids, those are sorted and written as a run. Eight runs of
/// like size are merged into one, up to a million ids. A search reads one page of each run.
namespace spanfire::store {

class Database;

/// Forty bits that are the same in every release.
enum class IdHash : std::uint64_t {};

IdHash hashOfId(SpanId id);
IdHash hashOfId(TraceId id);

/// Notes that a row was written with this many spans or links.
void countUnindexed(Database& database, std::int64_t segment, std::size_t ids);
/// Indexes the segment's newest rows if they have become many.
Result<void> indexIdsIfDue(Database& database, std::int64_t segment);
/// Indexes them in any case.
Result<void> indexIds(Database& database, std::int64_t segment);

struct IdHolders {
    std::set<std::int64_t> blocks;
    std::set<std::int64_t> profiles;
};

/// Every row that has one of these ids as that of a span, a missing parent, a trace or a link; and
/// a few that do not, or that are gone.
Result<IdHolders> holdersOf(Database& database, std::vector<IdHash> ids);

} // namespace spanfire::store
