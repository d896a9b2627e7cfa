#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"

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

} // namespace spanfire::store
