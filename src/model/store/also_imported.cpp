#include "model/store/also_imported.h"

#include "model/store/dictionary_blocks.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/provenance.h"
#include "model/store/record_blocks.h"
#include "model/store/segment_writer.h"
#include "model/store/sqlite.h"

#include <map>

namespace spanfire::store {
namespace {

class ImportedRecordMover {
public:
    ImportedRecordMover(Database& database, std::int64_t segment, data::Dictionary dictionary,
                        SegmentWriter& to)
        : database_(database), segment_(segment), dictionary_(std::move(dictionary)), to_(to),
          translate_(dictionary_, to.dictionary()) {}

    Result<std::vector<Key>> run() {
        SPANFIRE_TRY(moveBlocks<data::Span>(BlockKind::Spans));
        SPANFIRE_TRY(moveBlocks<data::LogRecord>(BlockKind::Logs));
        SPANFIRE_TRY(moveBlocks<data::MetricPoint>(BlockKind::Metrics));
        for (const auto profile : database_.integers(
                 "SELECT id FROM profile JOIN also_imported USING (key) WHERE segment = ? "
                 "ORDER BY id",
                 {segment_}))
            SPANFIRE_TRY(moveProfile(profile));
        return std::move(moved_);
    }

private:
    /// The source that imported the record, or zero.
    std::int64_t takeMark(Key key) {
        const Database::Parameters which{static_cast<std::int64_t>(key)};
        const auto source =
            database_.integer("SELECT source FROM also_imported WHERE key = ?", which);
        if (source != 0)
            database_.run("DELETE FROM also_imported WHERE key = ?", which);
        return source;
    }

    template <class Record>
    Result<void> moveBlocks(BlockKind kind) {
        for (const auto block :
             database_.integers("SELECT id FROM block WHERE segment = ? AND kind = ? ORDER BY id",
                                {segment_, raw(kind)})) {
            const auto keys = decodeKeys(
                database_.bytes("SELECT keys FROM block WHERE id = ?", {block}), kFormatVersion);
            SPANFIRE_TRY(keys);
            SPANFIRE_TRY(moveRecords<Record>(block, *keys));
        }
        return {};
    }

    template <class Record>
    Result<void> moveRecords(std::int64_t block, const std::vector<Key>& keys) {
        std::map<std::int64_t, std::vector<std::size_t>> bySource;
        for (std::size_t at = 0; at < keys.size(); ++at)
            if (const auto source = takeMark(keys[at]))
                bySource[source].push_back(at);
        if (bySource.empty())
            return {};
        auto records = decodeRecords<Record>(
            database_.bytes("SELECT data FROM block WHERE id = ?", {block}), dictionary_);
        SPANFIRE_TRY(records);
        if (records->size() != keys.size())
            return damaged("a block's records and keys differ in number");
        for (const auto& [source, positions] : bySource) {
            for (const auto at : positions) {
                translate_.apply((*records)[at]);
                to_.add(std::move((*records)[at]), keys[at]);
                moved_.push_back(keys[at]);
            }
            to_.flush(source);
        }
        return {};
    }

    Result<void> moveProfile(std::int64_t id) {
        NewRows::Profile stored{.id = id};
        Key key = 0;
        database_.run("SELECT key, header, links FROM profile WHERE id = ?", {id},
                      [&](const Row& row) {
                          key = static_cast<Key>(row.integer(0));
                          stored.header = row.copy(1);
                          stored.links = row.copy(2);
                      });
        readChunks(database_, stored);
        auto profile = decodeProfile(stored, dictionary_);
        SPANFIRE_TRY(profile);
        translate_.apply(*profile);

        // A delivery is dropped together with its original message, or `rebuild` could never
        // replace the profile.
        const auto importer = takeMark(key);
        std::map<std::int64_t, std::int64_t> originalBySource{{importer, 0}};
        database_.run("SELECT source, original FROM profile_source WHERE profile = ? AND (original "
                      "IS NULL OR original IN (SELECT id FROM original WHERE segment != ?))",
                      {id, segment_},
                      [&](const Row& row) { originalBySource[row.integer(0)] = row.integer(1); });
        database_.run("DELETE FROM profile WHERE id = ?", {id});
        const auto moved = to_.writeProfile(*profile, key, originalBySource[importer]);
        for (const auto& [source, original] : originalBySource)
            addDelivery(database_, moved, source, original);
        to_.flush(importer);
        return {};
    }

    Database& database_;
    std::int64_t segment_;
    data::Dictionary dictionary_;
    SegmentWriter& to_;
    data::Translator translate_;
    std::vector<Key> moved_;
};

} // namespace

void markRecordImported(Database& database, Key key, std::int64_t source) {
    database.run("INSERT OR IGNORE INTO also_imported VALUES (?, ?)",
                 {static_cast<std::int64_t>(key), source});
}

void markProfileImported(Database& database, std::int64_t profile, std::int64_t source) {
    database.run("INSERT OR IGNORE INTO also_imported SELECT key, ? FROM profile "
                 "JOIN segment ON segment.id = profile.segment WHERE profile.id = ? AND received",
                 {source, profile});
}

bool anyAlsoImported(Database& database) {
    return database.integer("SELECT EXISTS (SELECT 1 FROM also_imported)") != 0;
}

Result<std::vector<Key>> keepAlsoImported(Database& database, std::int64_t segment,
                                          SegmentWriter& imported) {
    return readDictionary(database, segment).and_then([&](data::Dictionary dictionary) {
        return ImportedRecordMover(database, segment, std::move(dictionary), imported).run();
    });
}

} // namespace spanfire::store
