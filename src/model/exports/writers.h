#pragma once

#include "model/exports/exports.h"

/// One function for each line of the table in exports.cpp.
namespace spanfire::exports {

Result<Document> writePprof(const Request& request);
Result<Document> writeOtlpProfiles(const Request& request);
Result<Document> writeOtlpProfilesJson(const Request& request);
Result<Document> writeOtlpTraces(const Request& request);
Result<Document> writeFolded(const Request& request);
Result<Document> writeSpeedscope(const Request& request);
Result<Document> writeSvg(const Request& request);
Result<Document> writeHtml(const Request& request);
Result<Document> writeFunctionsCsv(const Request& request);
Result<Document> writeSpansCsv(const Request& request);
Result<Document> writeOperationsCsv(const Request& request);
Result<Document> writeLogsCsv(const Request& request);
Result<Document> writeWorkspace(const Request& request);
Result<Document> writePayload(const Request& request);

} // namespace spanfire::exports
