#include "cli/import_counts.h"

#include "model/base/units.h"

namespace spanfire::cli {

std::string countsInWords(const store::Counts& counts) {
    std::string text;
    for (const auto& [count, noun] :
         {std::pair(counts.profiles, "profile"), std::pair(counts.samples, "sample record"),
          std::pair(counts.spans, "span"), std::pair(counts.logs, "log record"),
          std::pair(counts.metricPoints, "metric point"), std::pair(counts.symbols, "symbol")})
        if (count > 0)
            text += (text.empty() ? "" : ", ") + countOf(count, noun);
    return text.empty() ? "nothing" : text;
}

void writeImportCounts(JsonWriter& json, const ingest::ImportReport& imported) {
    for (const auto& [name, counts] :
         {std::pair("added", imported.added), std::pair("repeated", imported.repeated)})
        json.key(name)
            .beginObject()
            .field("profiles", counts.profiles)
            .field("samples", counts.samples)
            .field("spans", counts.spans)
            .field("log_records", counts.logs)
            .field("metric_points", counts.metricPoints)
            .field("symbols", counts.symbols)
            .endObject();
}

} // namespace spanfire::cli
