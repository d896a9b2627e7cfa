#include "model/store/migration.h"

#include "model/store/dictionary_blocks.h"
#include "model/store/keys.h"
#include "model/store/packing.h"
#include "model/store/record_blocks.h"
#include "model/store/schema.h"
#include "model/store/sqlite.h"

namespace spanfire::store {
namespace {

/// Keys gain a checksum, and a span's key takes in more than its ids.
Result<void> rekeyFormat1(Database& database, std::int64_t segment) {
    const auto dictionary = readDictionary(database, segment);
    SPANFIRE_TRY(dictionary);
    for (const auto block :
         database.integers("SELECT id FROM block WHERE segment = ? AND kind != ?",
                           {segment, raw(BlockKind::Dictionary)})) {
        Result<std::vector<Key>> keys;
        database.run(
            "SELECT kind, keys, data FROM block WHERE id = ?", {block}, [&](const Row& row) {
                keys =
                    BlockKind{row.integer(0)} != BlockKind::Spans
                        ? decodeKeys(row.bytes(1), 1)
                        : decodeRecords<data::Span>(row.bytes(2), *dictionary)
                              .map([&](const auto& spans) { return spanKeys(*dictionary, spans); });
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

void fromFormat3(Database& database) {
    database.script(R"sql(
CREATE TABLE coverage (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL UNIQUE
) STRICT;
PRAGMA user_version = 4;
)sql");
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
            fromFormat3(database);
        return {};
    });
}

} // namespace spanfire::store
