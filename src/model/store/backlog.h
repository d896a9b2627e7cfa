#pragma once

#include "model/store/entry.h"

#include <array>
#include <cstdint>

/// The `forwarding` table: how much of the received data has not been handed on. Each function
/// works inside the caller's transaction, and changes nothing until `openBacklog` has been called.
namespace spanfire::store {

class Database;

/// Numbered as `BlockKind` is, with profiles in the dictionary's place.
enum class RecordKind : std::int64_t { Profiles = 0, Spans = 1, Logs = 2, Metrics = 3 };

/// In records; for profiles, in samples.
struct Backlog {
    std::int64_t waiting = 0;
    /// Dropped by retention while they waited, since `openBacklog` first ran.
    std::int64_t dropped = 0;
};

/// By `RecordKind`.
using Backlogs = std::array<Backlog, 4>;

/// Its first call on a workspace marks all data received so far as waiting.
void openBacklog(Database& database);
Backlogs readBacklogs(Database& database);

void addToBacklog(Database& database, const Counts& received);
/// Before the segment is deleted.
void dropFromBacklog(Database& database, std::int64_t segment);
/// After rows were replaced.
void recountBacklog(Database& database);

/// The last block or profile that needs no more sending.
std::int64_t settledId(Database& database, RecordKind kind);
/// Moves that mark past rows of one segment, which retention may have dropped meanwhile.
void settleBacklog(Database& database, RecordKind kind, std::int64_t segment, std::int64_t lastId,
                   std::int64_t records);

} // namespace spanfire::store
