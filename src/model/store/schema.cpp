#include "model/store/schema.h"

#include <cerrno>

namespace spanfire::store {
namespace {

// AUTOINCREMENT keeps ids from being used again, so a reader knows what is new by id alone.
constexpr const char* kTables = R"sql(
CREATE TABLE state (
    commit_number INTEGER NOT NULL,
    epoch INTEGER NOT NULL, -- Rises whenever rows are removed or changed.
    dropped_segments INTEGER NOT NULL,
    dropped_bytes INTEGER NOT NULL,
    dropped_until_ns INTEGER NOT NULL
) STRICT;
INSERT INTO state VALUES (0, 0, 0, 0, 0);

CREATE TABLE source (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    format TEXT NOT NULL,
    revision TEXT NOT NULL,
    first_format INTEGER NOT NULL, -- Of the workspace, when this source first gave data.
    UNIQUE (name, format, revision)
) STRICT;

CREATE TABLE segment (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    received INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    written_ns INTEGER NOT NULL,
    indexed_block INTEGER NOT NULL DEFAULT 0, -- The ids in rows up to these two are in id_run.
    indexed_profile INTEGER NOT NULL DEFAULT 0,
    unindexed INTEGER NOT NULL DEFAULT 0, -- About how many ids the later rows hold.
    original_bytes INTEGER NOT NULL DEFAULT 0,
    started_ns INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE block (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    kind INTEGER NOT NULL,
    source INTEGER REFERENCES source,
    keys BLOB NOT NULL,
    data BLOB NOT NULL,
    dictionary BLOB -- Of its strings and attributes, unless they are in the segment's.
) STRICT;
CREATE INDEX block_by_segment ON block (segment, kind);

CREATE TABLE original (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES source,
    given_resource INTEGER NOT NULL, -- For profiles that state none; in the segment's dictionary.
    data BLOB NOT NULL
) STRICT;
CREATE INDEX original_by_segment ON original (segment);

CREATE TABLE profile (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    key INTEGER NOT NULL UNIQUE,
    original INTEGER, -- In the same segment.
    samples INTEGER NOT NULL,
    after_block INTEGER NOT NULL, -- The newest block when it was written.
    header BLOB NOT NULL,
    links BLOB NOT NULL,
    labels BLOB -- The dictionary of its rows' labels, unless they are in the segment's.
) STRICT;
CREATE INDEX profile_by_segment ON profile (segment);

CREATE TABLE chunk (
    id INTEGER PRIMARY KEY,
    profile INTEGER NOT NULL REFERENCES profile ON DELETE CASCADE,
    first_ns INTEGER, -- Of its timed rows.
    last_ns INTEGER,
    stacks BLOB NOT NULL,
    attributes BLOB NOT NULL,
    times BLOB NOT NULL,
    "values" BLOB NOT NULL
) STRICT;
CREATE INDEX chunk_by_profile ON chunk (profile);

CREATE TABLE profile_source (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile INTEGER NOT NULL REFERENCES profile ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES source,
    original INTEGER, -- The message that brought it from there, which retention may have dropped.
    UNIQUE (profile, source)
) STRICT;

-- Records in received segments that a file brought too. Retention moves them instead of dropping.
CREATE TABLE also_imported (
    key INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES source
) STRICT;

-- Empty until forwarding is first used. It counts received records; of profiles, their samples.
CREATE TABLE forwarding (
    kind INTEGER PRIMARY KEY, -- As in block, with 0 for profiles.
    settled_id INTEGER NOT NULL, -- Blocks or profiles up to this one need no more sending.
    waiting INTEGER NOT NULL,
    dropped INTEGER NOT NULL -- By retention, while they waited.
) STRICT;

CREATE TABLE note (
    id INTEGER PRIMARY KEY, -- Random.
    written_ns INTEGER NOT NULL,
    text BLOB NOT NULL,
    view BLOB NOT NULL -- The window's flags.
) STRICT;

CREATE TABLE last_view (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    view BLOB NOT NULL
) STRICT;
)sql";

constexpr const char* kIndexedTables = R"sql(
-- The nodes that follow those of the segment's dictionary blocks.
CREATE TABLE stack_block (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    nodes INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX stack_block_by_segment ON stack_block (segment);

CREATE TABLE span_block_time (
    block INTEGER PRIMARY KEY REFERENCES block ON DELETE CASCADE,
    first_ns INTEGER NOT NULL,
    last_ns INTEGER NOT NULL
) STRICT;

CREATE TABLE profile_summary (
    id INTEGER PRIMARY KEY REFERENCES profile ON DELETE CASCADE,
    shape INTEGER NOT NULL,
    first_ns INTEGER NOT NULL, -- Of its window and its rows.
    last_ns INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX profile_by_shape ON profile_summary (shape);
CREATE INDEX profile_by_time ON profile_summary (last_ns, first_ns);

-- Hashes of span and trace ids in order, each with a block or a profile that holds the id.
CREATE TABLE id_run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segment ON DELETE CASCADE,
    entries INTEGER NOT NULL
) STRICT;
CREATE TABLE id_page (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES id_run ON DELETE CASCADE,
    last_hash INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (run, last_hash)
) STRICT;

CREATE TABLE overview (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    commit_number INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;

CREATE TABLE coverage (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL UNIQUE
) STRICT;
)sql";

} // namespace

void createIndexedTables(Database& database) {
    database.script(kIndexedTables);
}

Result<void> createSchema(Database& database) {
    database.script("PRAGMA auto_vacuum = INCREMENTAL");
    return database.transaction(Database::Mode::Write, [&] {
        database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                    kApplicationId, kFormatVersion, kTables));
        createIndexedTables(database);
        return Result<void>();
    });
}

Result<void> checkVersion(std::int64_t version) {
    if (version > kFormatVersion)
        return fail(Errc::Unsupported,
                    "written by a newer Spanfire (format {}; this one reads up to {}); it was left "
                    "untouched",
                    version, kFormatVersion);
    if (version < 1)
        return fail(Errc::Malformed, "the workspace is damaged: it has no format version");
    return {};
}

} // namespace spanfire::store
