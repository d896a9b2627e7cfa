#include "model/store/new_rows.h"

#include "model/store/entry.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"

namespace spanfire::store {
namespace {

Result<void> readTables(Database& database, std::int64_t format, NewRows& rows) {
    auto& end = rows.end;
    Result<void> keysAreSound;
    database.run("SELECT id, name, format, revision FROM source WHERE id > ? ORDER BY id",
                 {end.source}, [&](const Row& row) {
                     end.source = row.integer(0);
                     rows.sources.push_back({end.source, {row.copy(1), row.copy(2), row.copy(3)}});
                 });
    database.run("SELECT id, segment, kind, source, data, keys FROM block "
                 "WHERE id > ? ORDER BY id",
                 {end.block}, [&](const Row& row) {
                     end.block = row.integer(0);
                     auto& block = rows.blocks.emplace_back(NewRows::Block{
                         row.integer(1), BlockKind{row.integer(2)}, row.integer(3), row.copy(4)});
                     if (block.kind != BlockKind::Dictionary && keysAreSound)
                         keysAreSound = decodeKeys(row.bytes(5), format).map([&](const auto& keys) {
                             block.records = keys.size();
                         });
                 });
    database.run("SELECT id, segment, header, links FROM profile WHERE id > ? ORDER BY id",
                 {end.profile}, [&](const Row& row) {
                     end.profile = row.integer(0);
                     rows.profiles.push_back(
                         {end.profile, row.integer(1), row.copy(2), row.copy(3)});
                 });
    database.run("SELECT id, profile, source FROM profile_source WHERE id > ? ORDER BY id",
                 {end.profileSource}, [&](const Row& row) {
                     end.profileSource = row.integer(0);
                     rows.profileSources.emplace_back(row.integer(1), row.integer(2));
                 });
    if (format >= 4)
        database.run("SELECT text FROM coverage ORDER BY id", {},
                     [&](const Row& row) { rows.coverage.push_back(row.copy(0)); });
    return keysAreSound;
}

} // namespace

Result<NewRows> readNewRows(Database& database, Position after,
                            const std::function<Result<void>(NewRows&)>& thin) {
    NewRows rows{.end = after};
    const auto read = database.transaction(Database::Mode::Read, [&]() -> Result<void> {
        const auto format = database.integer("PRAGMA user_version");
        SPANFIRE_TRY(checkVersion(format));
        Position now;
        database.run(
            "SELECT commit_number, epoch, (SELECT count(*) FROM segment) FROM state", {},
            [&](const Row& row) { now = {row.integer(0), row.integer(1), row.integer(2)}; });
        if (now.commit < 0)
            return damaged("it has no commit number");
        if (now.commit == after.commit)
            return {};
        rows.fromStart = now.epoch != after.epoch || (now.segments > 1 && after.segments <= 1);
        if (rows.fromStart)
            rows.end = now;
        rows.end.commit = now.commit;
        rows.dropped = readDropped(database);
        SPANFIRE_TRY(readTables(database, format, rows));
        if (thin)
            SPANFIRE_TRY(database.status().and_then([&] { return thin(rows); }));
        for (auto& profile : rows.profiles)
            if (!profile.skipsSamples)
                readChunks(database, profile);
        return {};
    });
    SPANFIRE_TRY(read);
    return rows;
}

Dropped readDropped(Database& database) {
    Dropped dropped;
    database.run(
        "SELECT dropped_segments, dropped_bytes, dropped_until_ns FROM state", {},
        [&](const Row& row) { dropped = {row.integer(0), row.integer(1), row.integer(2)}; });
    return dropped;
}

} // namespace spanfire::store
