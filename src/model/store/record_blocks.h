#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"
#include "model/data/translator.h"
#include "model/store/schema.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The `block` table's rows of records.
///
/// A URL or a log message is seldom seen twice, and a segment's dictionary would grow with every
/// one. So a block of spans or log records has a dictionary of its own for its strings and
/// attributes. Only resources and scopes are ids of the segment's.
namespace spanfire::store {

/// For spans, log records, metric points, symbols, and profiles' headers and summaries.
template <class Record>
std::string encodeRecords(std::span<const Record> records);

/// The records' ids are not checked.
template <class Record>
Result<std::vector<Record>> decodeRecords(std::string_view block);

template <class Record>
inline constexpr BlockKind kKindOf = std::is_same_v<Record, data::Span>        ? BlockKind::Spans
                                     : std::is_same_v<Record, data::LogRecord> ? BlockKind::Logs
                                     : std::is_same_v<Record, data::Symbol>    ? BlockKind::Symbols
                                                                               : BlockKind::Metrics;

/// Whether an id in a block with a dictionary of its own belongs to that.
template <class Id>
concept OwnId = std::is_same_v<Id, data::StringId> || std::is_same_v<Id, data::AttributesId>;

/// Gives the record's strings and attributes to `own`, and its other ids to `shared`.
template <class Record>
void renumberApart(Record& record, data::Translator& own, data::Translator& shared) {
    data::forEachLeaf(record, [&]<class Leaf>(Leaf& leaf) {
        if constexpr (data::DictionaryId<Leaf>)
            leaf = (OwnId<Leaf> ? own : shared)(leaf);
    });
}

struct StoredBlock {
    std::string data;
    std::string dictionary; ///< No bytes if all of its ids are the segment's.
    std::string keys;
};

/// Empty if the row is gone. `format` is the workspace's.
StoredBlock readBlock(Database& database, std::int64_t id, std::int64_t format = kFormatVersion);

template <class Record>
struct DecodedBlock {
    std::vector<Record> records;
    std::optional<data::Dictionary> own;

    /// Changes all ids to those of the dictionary that the segment's are translated to.
    std::vector<Record> renumbered(data::Translator& fromSegment) && {
        if (!own) {
            fromSegment.apply(records);
        } else {
            data::Translator fromOwn(*own, fromSegment.target());
            renumberApart(records, fromOwn, fromSegment);
        }
        return std::move(records);
    }
};

/// Every id is checked, and so are the keys.
template <class Record>
Result<DecodedBlock<Record>> decodeBlock(const StoredBlock& block, const data::Dictionary& segment,
                                         std::int64_t format = kFormatVersion);

} // namespace spanfire::store
