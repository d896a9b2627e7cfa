#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/translator.h"
#include "model/store/entry.h"
#include "model/store/schema.h"
#include "model/store/sqlite.h"

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace spanfire::store {

/// Writes to one segment, inside the caller's transaction. Records of several batches are gathered
/// into one block until `flush`.
class SegmentWriter {
public:
    static Result<std::unique_ptr<SegmentWriter>> open(Database& database, std::int64_t segment);

    std::int64_t id() const { return id_; }
    data::DictionaryBuilder& dictionary() { return builder_; }

    /// Changes the profile's ids to those of `dictionary()`. `translate` maps from the entry's
    /// dictionary to that one.
    void renumber(data::Profile& profile, const Entry& entry, data::Translator& translate);

    /// The records' ids must belong to `dictionary()`, and all records between two flushes must
    /// share a source.
    void add(data::Span span, Key key) { spans_.add(std::move(span), key); }
    void add(data::LogRecord log, Key key) { logs_.add(log, key); }
    void add(data::MetricPoint point, Key key) { metrics_.add(std::move(point), key); }
    void add(data::Symbol symbol, Key key) { symbols_.add(symbol, key); }
    std::size_t gathered() const;

    /// These return the new row's id. An `original` of zero is none.
    std::int64_t writeOriginal(std::int64_t source, std::string_view packed,
                               data::ResourceId givenResource);
    std::int64_t writeProfile(const data::Profile& profile, Key key, std::int64_t original);

    /// Writes the gathered records and the dictionary's new entries.
    void flush(std::int64_t source);

private:
    template <class Record>
    struct Gathered {
        void add(Record record, Key key) {
            records.push_back(std::move(record));
            keys.push_back(key);
        }
        std::vector<Record> records;
        std::vector<Key> keys;
    };

    SegmentWriter(Database& database, std::int64_t id, const data::Dictionary& stored)
        : database_(&database), id_(id), stored_(stored), builder_(stored) {}

    void recallLocations(data::StackId stack, const Entry& entry, data::Translator& translate);
    template <class Record>
    void flush(Gathered<Record>& gathered, BlockKind kind, std::int64_t source);

    Database* database_;
    std::int64_t id_;
    data::Dictionary stored_;
    data::DictionaryBuilder builder_;
    /// The stacks of the samples written since the segment was opened.
    absl::flat_hash_map<Key, data::StackId> stacks_;
    absl::flat_hash_map<Key, data::LocationId> locations_; ///< The locations of those stacks.
    Gathered<data::Span> spans_;
    Gathered<data::LogRecord> logs_;
    Gathered<data::MetricPoint> metrics_;
    Gathered<data::Symbol> symbols_;
};

} // namespace spanfire::store
