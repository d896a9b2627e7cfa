#include "model/store/also_imported.h"

#include "model/data/fingerprints.h"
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
        : database_(database), segment_(segment), dictionary_(std::move(dictionary)), to_(to) {}

    Result<std::vector<Key>> run() {
        SPANFIRE_TRY(moveBlocks<data::Span>());
        SPANFIRE_TRY(moveBlocks<data::LogRecord>());
        SPANFIRE_TRY(moveBlocks<data::MetricPoint>());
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
    Result<void> moveBlocks() {
        for (const auto block :
             database_.integers("SELECT id FROM block WHERE segment = ? AND kind = ? ORDER BY id",
                                {segment_, raw(kKindOf<Record>)})) {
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
        auto decoded = decodeBlock<Record>(readBlock(database_, block), dictionary_);
        SPANFIRE_TRY(decoded);
        data::DictionaryBuilder own;
        data::Translator toOwn(dictionary_, own);
        auto records = std::move(*decoded).renumbered(toOwn);
        for (const auto& [source, positions] : bySource) {
            to_.readFrom(own.dictionary(), source);
            for (const auto at : positions) {
                to_.add(std::move(records[at]), keys[at]);
                moved_.push_back(keys[at]);
            }
            SPANFIRE_TRY(to_.flush());
        }
        return {};
    }

    Result<Entry> entryOfProfile(std::int64_t id) {
        auto decoded = decodeProfile(readProfileRows(database_, id), dictionary_);
        SPANFIRE_TRY(decoded);
        data::DictionaryBuilder own;
        data::Translator toOwn(dictionary_, own);
        Entry entry;
        const auto& profile =
            entry.batch.profiles.emplace_back(std::move(*decoded).renumbered(toOwn));
        entry.batch.dictionary = own.dictionary();
        entry.profileKeys = {
            static_cast<Key>(database_.integer("SELECT key FROM profile WHERE id = ?", {id}))};
        data::Fingerprints fingerprints(entry.batch.dictionary);
        entry.stackKeys = fingerprints.take<data::StackId>();
        entry.locationKeys = fingerprints.take<data::LocationId>();
        entry.profileSummaries = {
            data::summarize(entry.batch.dictionary, profile, entry.stackKeys)};
        return entry;
    }

    Result<void> moveProfile(std::int64_t id) {
        auto entry = entryOfProfile(id);
        SPANFIRE_TRY(entry);

        // A delivery is dropped together with its original message, or `rebuild` could never
        // replace the profile.
        const auto importer = takeMark(entry->profileKeys[0]);
        std::map<std::int64_t, std::int64_t> originalBySource{{importer, 0}};
        database_.run("SELECT source, original FROM profile_source WHERE profile = ? AND (original "
                      "IS NULL OR original IN (SELECT id FROM original WHERE segment != ?))",
                      {id, segment_},
                      [&](const Row& row) { originalBySource[row.integer(0)] = row.integer(1); });
        database_.run("DELETE FROM profile WHERE id = ?", {id});
        to_.readFrom(entry->batch.dictionary, importer);
        const auto moved = to_.writeProfile(*entry, 0, originalBySource[importer]);
        for (const auto& [source, original] : originalBySource)
            addDelivery(database_, moved, source, original);
        return to_.flush();
    }

    Database& database_;
    std::int64_t segment_;
    data::Dictionary dictionary_;
    SegmentWriter& to_;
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
