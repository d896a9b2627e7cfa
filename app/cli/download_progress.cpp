#include "cli/download_progress.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "net/client/fetch.h"

#include <cstdio>

#include <unistd.h>

namespace spanfire::cli {
namespace {

std::string progressLine(const ingest::ImportProgress& progress) {
    if (!net::isUrl(progress.name) ||
        (progress.totalBytes > 0 && progress.doneBytes >= progress.totalBytes))
        return {};
    auto line = std::string(progress.name);
    if (progress.doneBytes > 0)
        line += ": " + formatBytes(static_cast<double>(progress.doneBytes));
    // A line that wraps cannot be written over.
    constexpr std::size_t kWidth = 76;
    return printable(line.size() > kWidth ? "..." + line.substr(line.size() - kWidth) : line);
}

} // namespace

std::function<void(const ingest::ImportProgress&)> downloadProgress() {
    if (isatty(STDERR_FILENO) == 0)
        return nullptr;
    return [shown = std::string()](const ingest::ImportProgress& progress) mutable {
        if (const auto line = progressLine(progress); line != std::exchange(shown, line))
            std::fputs(("\r\x1b[K" + line).c_str(), stderr);
    };
}

} // namespace spanfire::cli
