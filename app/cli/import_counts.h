#pragma once

#include "model/base/json_writer.h"
#include "model/ingest/import.h"

namespace spanfire::cli {

/// "2 profiles, 40 spans", or "nothing".
std::string countsInWords(const store::Counts& counts);

/// The members "added" and "repeated".
void writeImportCounts(JsonWriter& json, const ingest::ImportReport& imported);

} // namespace spanfire::cli
