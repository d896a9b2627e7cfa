#include "model/store/migration.h"

#include "model/data/fingerprints.h"
#include "model/store/bounds_search.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/keys.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/record_blocks.h"
#include "model/store/schema.h"
#include "model/store/sqlite.h"

namespace spanfire::store {
namespace {

/// Before format 4, the dictionary blocks hold the stacks too.
Result<data::Dictionary> readEarlyDictionary(Database& database, std::int64_t segment) {
    SegmentDictionary whole(segment);
    whole.fetchEntries(database);
    return whole.decode().map([&] { return whole.dictionary(); });
}

/// Keys gain a checksum, and a span's key takes in more than its ids.
Result<void> rekeyFormat1(Database& database, std::int64_t segment) {
    const auto dictionary = readEarlyDictionary(database, segment);
    SPANFIRE_TRY(dictionary);
    for (const auto block :
         database.integers("SELECT id FROM block WHERE segment = ? AND kind != ?",
                           {segment, raw(BlockKind::Dictionary)})) {
        const auto stored = readBlock(database, block, 1);
        const auto keys =
            BlockKind{database.integer("SELECT kind FROM block WHERE id = ?", {block})} !=
                    BlockKind::Spans
                ? decodeKeys(stored.keys, 1)
                : decodeBlock<data::Span>(stored, *dictionary, 1).map([&](const auto& spans) {
                      return spanKeys(*dictionary, spans.records);
                  });
        SPANFIRE_TRY(keys);
        database.run("UPDATE block SET keys = ? WHERE id = ?", {Blob{encodeKeys(*keys)}, block});
    }
    return {};
}

Result<void> fromFormat1(Database& database) {
    for (const auto segment : database.integers("SELECT id FROM segment"))
        SPANFIRE_TRY(rekeyFormat1(database, segment));
    // Format 1 knew a profile's sources, but not that a span or a log record was also imported.
    database.script(R"sql(
ALTER TABLE source ADD COLUMN first_format INTEGER NOT NULL DEFAULT 1;
CREATE TABLE also_imported (
    key INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES source
) STRICT;
INSERT OR IGNORE INTO also_imported
    SELECT key, source.id FROM profile
    JOIN segment ON segment.id = profile.segment
    JOIN profile_source ON profile_source.profile = profile.id
    JOIN source ON source.id = profile_source.source
    WHERE received AND name != 'receiver';
PRAGMA user_version = 2;
)sql");
    return {};
}

void fromFormat2(Database& database) {
    database.script(R"sql(
CREATE TABLE note (
    id INTEGER PRIMARY KEY,
    written_ns INTEGER NOT NULL,
    text BLOB NOT NULL,
    view BLOB NOT NULL
) STRICT;
CREATE TABLE last_view (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    view BLOB NOT NULL
) STRICT;
PRAGMA user_version = 3;
)sql");
}

Result<void> indexFormat3(Database& database, std::int64_t segment) {
    const auto dictionary = readEarlyDictionary(database, segment);
    SPANFIRE_TRY(dictionary);
    const auto stacks = data::Fingerprints(*dictionary).take<data::StackId>();
    for (const auto id : database.integers("SELECT id FROM profile WHERE segment = ?", {segment})) {
        const auto decoded = decodeProfile(readProfileRows(database, id), *dictionary);
        SPANFIRE_TRY(decoded);
        writeSummary(database, id, *dictionary, decoded->profile,
                     data::summarize(*dictionary, decoded->profile, stacks));
    }
    for (const auto id : database.integers("SELECT id FROM block WHERE segment = ? AND kind = ?",
                                           {segment, raw(BlockKind::Spans)})) {
        const auto spans = decodeBlock<data::Span>(readBlock(database, id), *dictionary);
        SPANFIRE_TRY(spans);
        writeBlockTime(database, id, spans->records);
    }
    return indexIds(database, segment);
}

/// The records stay as they are, with their strings and attributes in the segment's dictionary.
Result<void> fromFormat3(Database& database) {
    database.script(R"sql(
ALTER TABLE segment ADD COLUMN indexed_block INTEGER NOT NULL DEFAULT 0;
ALTER TABLE segment ADD COLUMN indexed_profile INTEGER NOT NULL DEFAULT 0;
ALTER TABLE segment ADD COLUMN unindexed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE segment ADD COLUMN original_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE segment ADD COLUMN started_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE block ADD COLUMN dictionary BLOB;
ALTER TABLE profile ADD COLUMN labels BLOB;
PRAGMA user_version = 4;
)sql");
    createIndexedTables(database);
    for (const auto segment : database.integers("SELECT id FROM segment"))
        SPANFIRE_TRY(indexFormat3(database, segment));
    return {};
}

} // namespace

Result<void> migrate(Database& database) {
    return database.transaction(Database::Mode::Write, [&]() -> Result<void> {
        const auto format = database.integer("PRAGMA user_version");
        SPANFIRE_TRY(checkVersion(format));
        if (format == 1)
            SPANFIRE_TRY(fromFormat1(database));
        if (format <= 2)
            fromFormat2(database);
        if (format <= 3)
            SPANFIRE_TRY(fromFormat3(database));
        return {};
    });
}

} // namespace spanfire::store
