#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/packing.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::store {

/// For spans, log records, metric points, symbols and profile headers.
template <class Record>
std::string encodeRecords(std::span<const Record> records);

/// The records' ids are not checked yet.
template <class Record>
Result<std::vector<Record>> decodeRecords(std::string_view block);

/// The same, checked against their segment's dictionary.
template <class Record>
Result<std::vector<Record>> decodeRecords(std::string_view block,
                                          const data::Dictionary& dictionary) {
    auto records = decodeRecords<Record>(block);
    if (records && !idsExist(dictionary, *records))
        return damaged("records name entries that their dictionary lacks");
    return records;
}

} // namespace spanfire::store
