#include "model/store/backlog.h"

#include "model/store/sqlite.h"

namespace spanfire::store {
namespace {

/// For a row of `forwarding`: its waiting records in the segments that the query yields.
std::string waitingIn(std::string_view segments) {
    return fmt::format(
        "coalesce(iif(kind = 0,"
        " (SELECT sum(samples) FROM profile WHERE segment IN ({0}) AND id > settled_id),"
        " (SELECT sum({1}) FROM block"
        "  WHERE segment IN ({0}) AND block.kind = forwarding.kind AND id > settled_id)), 0)",
        segments, kRecordsInBlock);
}

} // namespace

void openBacklog(Database& database) {
    database.run("INSERT OR IGNORE INTO forwarding VALUES "
                 "(0, 0, 0, 0), (1, 0, 0, 0), (2, 0, 0, 0), (3, 0, 0, 0)");
    recountBacklog(database);
}

Backlogs readBacklogs(Database& database) {
    Backlogs backlogs;
    database.run(
        "SELECT kind, waiting, dropped FROM forwarding WHERE kind IN (0, 1, 2, 3)", {},
        [&](const Row& row) { backlogs[row.integer(0)] = {row.integer(1), row.integer(2)}; });
    return backlogs;
}

void addToBacklog(Database& database, const Counts& received) {
    for (const auto& [kind, records] : {std::pair(RecordKind::Profiles, received.samples),
                                        {RecordKind::Spans, received.spans},
                                        {RecordKind::Logs, received.logs},
                                        {RecordKind::Metrics, received.metricPoints}})
        if (records > 0)
            database.run("UPDATE forwarding SET waiting = waiting + ? WHERE kind = ?",
                         {records, raw(kind)});
}

void dropFromBacklog(Database& database, std::int64_t segment) {
    database.run(
        fmt::format("UPDATE forwarding SET waiting = waiting - {0}, dropped = dropped + {0}",
                    waitingIn("?1")),
        {segment});
}

void recountBacklog(Database& database) {
    database.run("UPDATE forwarding SET waiting = " +
                 waitingIn("SELECT id FROM segment WHERE received"));
}

std::int64_t settledId(Database& database, RecordKind kind) {
    return database.integer("SELECT settled_id FROM forwarding WHERE kind = ?", {raw(kind)});
}

void settleBacklog(Database& database, RecordKind kind, std::int64_t segment, std::int64_t lastId,
                   std::int64_t records) {
    const bool kept = database.integer("SELECT 1 FROM segment WHERE id = ?", {segment}) != 0;
    database.run("UPDATE forwarding SET settled_id = ?, waiting = waiting - ?, "
                 "dropped = dropped - ? WHERE kind = ?",
                 {lastId, kept ? records : 0, kept ? 0 : records, raw(kind)});
}

} // namespace spanfire::store
