#include "model/store/record_blocks.h"

#include "model/store/columns.h"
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

template std::string encodeRecords(std::span<const data::Span>);
template std::string encodeRecords(std::span<const data::LogRecord>);
template std::string encodeRecords(std::span<const data::MetricPoint>);
template std::string encodeRecords(std::span<const data::Symbol>);
template std::string encodeRecords(std::span<const data::ProfileHeader>);
template Result<std::vector<data::Span>> decodeRecords(std::string_view);
template Result<std::vector<data::LogRecord>> decodeRecords(std::string_view);
template Result<std::vector<data::MetricPoint>> decodeRecords(std::string_view);
template Result<std::vector<data::Symbol>> decodeRecords(std::string_view);
template Result<std::vector<data::ProfileHeader>> decodeRecords(std::string_view);

} // namespace spanfire::store
