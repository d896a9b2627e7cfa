#include "model/store/record_blocks.h"

#include "model/data/profile_summary.h"
#include "model/store/columns.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/keys.h"
#include "model/store/packing.h"

namespace spanfire::store {

template <class Record>
std::string encodeRecords(std::span<const Record> records) {
    ByteWriter bytes;
    writeColumns(bytes, records);
    return pack(bytes.bytes());
}

template <class Record>
Result<std::vector<Record>> decodeRecords(std::string_view block) {
    const auto bytes = unpack(block);
    SPANFIRE_TRY(bytes);
    ByteReader from(*bytes);
    auto records = readColumns<Record>(from);
    if (!from.ok())
        return damaged("a block of records is cut short");
    return records;
}

StoredBlock readBlock(Database& database, std::int64_t id, std::int64_t format) {
    StoredBlock block;
    database.run(format >= kFirstIndexedFormat
                     ? "SELECT data, dictionary, keys FROM block WHERE id = ?"
                     : "SELECT data, NULL, keys FROM block WHERE id = ?",
                 {id}, [&](const Row& row) { block = {row.copy(0), row.copy(1), row.copy(2)}; });
    return block;
}

template <class Record>
Result<DecodedBlock<Record>> decodeBlock(const StoredBlock& block, const data::Dictionary& segment,
                                         std::int64_t format) {
    const auto keys = decodeKeys(block.keys, format);
    SPANFIRE_TRY(keys);
    auto records = decodeRecords<Record>(block.data);
    SPANFIRE_TRY(records);
    if (records->size() != keys->size())
        return damaged("a block's records and keys differ in number");
    auto own = decodeOwnDictionary(block.dictionary);
    SPANFIRE_TRY(own);
    bool exist = true;
    data::forEachLeaf(*records, [&]<class Leaf>(Leaf& leaf) {
        if constexpr (data::DictionaryId<Leaf>)
            exist &= idsExist(OwnId<Leaf> && *own ? **own : segment, leaf);
    });
    if (!exist)
        return damaged("records name entries that their dictionary lacks");
    return DecodedBlock<Record>{*std::move(records), *std::move(own)};
}

template std::string encodeRecords(std::span<const data::Span>);
template std::string encodeRecords(std::span<const data::ProfileSummary>);
template std::string encodeRecords(std::span<const data::LogRecord>);
template std::string encodeRecords(std::span<const data::MetricPoint>);
template std::string encodeRecords(std::span<const data::Symbol>);
template std::string encodeRecords(std::span<const data::ProfileHeader>);
template Result<std::vector<data::Span>> decodeRecords(std::string_view);
template Result<std::vector<data::ProfileHeader>> decodeRecords(std::string_view);
template Result<std::vector<data::ProfileSummary>> decodeRecords(std::string_view);
template Result<DecodedBlock<data::Span>> decodeBlock(const StoredBlock&, const data::Dictionary&,
                                                      std::int64_t);
template Result<DecodedBlock<data::LogRecord>> decodeBlock(const StoredBlock&,
                                                           const data::Dictionary&, std::int64_t);
template Result<DecodedBlock<data::MetricPoint>> decodeBlock(const StoredBlock&,
                                                             const data::Dictionary&, std::int64_t);
template Result<DecodedBlock<data::Symbol>> decodeBlock(const StoredBlock&, const data::Dictionary&,
                                                        std::int64_t);

} // namespace spanfire::store
