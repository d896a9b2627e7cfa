#include "net/auth/file_watch.h"

#include "model/base/time.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <sys/stat.h>

namespace spanfire::net {

FileWatch::FileWatch(std::vector<std::string> paths) : paths_(std::move(paths)) {
    std::erase(paths_, "");
    std::error_code ignored;
    if (!std::ranges::all_of(
            paths_, [&](auto& path) { return std::filesystem::is_regular_file(path, ignored); }))
        paths_.clear();
    changed();
}

bool FileWatch::changed() {
    constexpr std::int64_t kSettledAfterNs = kSecondNs / 20;
    const bool wasUnsettled = std::exchange(isUnsettled_, false);
    std::vector<Stamp> stamps;
    stamps.reserve(paths_.size());
    for (const auto& path : paths_) {
        struct stat file{}; // A file that is gone has zeros.
        ::stat(path.c_str(), &file);
        const auto changedNs = file.st_ctim.tv_sec * kSecondNs + file.st_ctim.tv_nsec;
        stamps.push_back({static_cast<std::int64_t>(file.st_ino), file.st_size, changedNs});
        isUnsettled_ |= std::abs(nowNs() - changedNs) < kSettledAfterNs;
    }
    return std::exchange(stamps_, stamps) != stamps || wasUnsettled;
}

} // namespace spanfire::net
