#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/translator.h"
#include "model/store/entry.h"
#include "model/store/schema.h"
#include "model/store/sqlite.h"

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace spanfire::store {

/// Writes to one segment, inside the caller's transaction. Records of several batches are gathered
/// into one block until `flush`.
class SegmentWriter {
public:
    static Result<std::unique_ptr<SegmentWriter>> open(Database& database, std::int64_t segment);

    std::int64_t id() const { return id_; }
    const data::Dictionary& dictionary() const { return builder_.dictionary(); }

    /// Says whose ids the next records have, and which source they come from. The dictionary must
    /// last until the next call. Between two flushes the source must stay the same.
    void readFrom(const data::Dictionary& dictionary, std::int64_t source);
    /// From that dictionary to the segment's.
    data::Translator& translator() { return toSegment_.value(); }

    /// For a span, a log record, a metric point or a symbol.
    template <class Record>
    void add(Record record, Key key);

    /// These return the new row's id. An `original` of zero is none.
    std::int64_t writeOriginal(std::string_view packed, data::ResourceId givenResource);
    /// Takes the profile at this position out of the entry, whose dictionary is being read from.
    std::int64_t writeProfile(Entry& entry, std::size_t at, std::int64_t original);

    /// Writes the gathered records, the dictionary's new entries and, when it is due, the index.
    Result<void> flush();

private:
    template <class Record>
    struct Gathered {
        std::vector<Record> records;
        std::vector<Key> keys;
        data::DictionaryBuilder own; ///< Stays empty for metric points and symbols.
        std::optional<data::Translator> toOwn;
    };

    SegmentWriter(Database& database, std::int64_t id, const data::Dictionary& stored)
        : database_(&database), id_(id), stored_(stored), builder_(stored) {}

    void renumberStacks(std::vector<data::StackId>& stacks, const Entry& entry);
    void recallLocations(data::StackId stack, const Entry& entry);
    template <class Record>
    void writeBlock(Gathered<Record>& gathered);

    Database* database_;
    std::int64_t id_;
    data::Dictionary stored_;
    data::DictionaryBuilder builder_;
    /// The stacks of the samples written since the segment was opened.
    absl::flat_hash_map<Key, data::StackId> stacks_;
    absl::flat_hash_map<Key, data::LocationId> locations_; ///< The locations of those stacks.

    const data::Dictionary* from_ = nullptr;
    std::optional<data::Translator> toSegment_;
    std::int64_t source_ = 0;
    std::tuple<Gathered<data::Span>, Gathered<data::LogRecord>, Gathered<data::MetricPoint>,
               Gathered<data::Symbol>>
        gathered_;
};

} // namespace spanfire::store
