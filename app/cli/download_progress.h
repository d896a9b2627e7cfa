#pragma once

#include "model/ingest/import.h"

#include <functional>

namespace spanfire::cli {

/// Keeps one line on standard error current while a URL is fetched. Null unless that is a terminal.
std::function<void(const ingest::ImportProgress&)> downloadProgress();

} // namespace spanfire::cli
