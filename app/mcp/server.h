#pragma once

#include "model/ingest/import.h"
#include "model/query/selection/selection.h"

#include <cstdio>
#include <string>
#include <vector>

/// A Model Context Protocol server whose tools are the questions of `answers`.
namespace spanfire::mcp {

struct Settings {
    std::vector<std::string> sources;
    query::Selection selection; ///< Applies to those sources.
    ingest::ImportOptions import;
    std::string sourceFolder;
    std::int64_t sqlTimeoutNs = 30 * kSecondNs;
};

/// Reads a message a line. Returns at the end of the input, once every call is answered.
void serve(const Settings& settings, std::FILE* input, std::FILE* output);

} // namespace spanfire::mcp
