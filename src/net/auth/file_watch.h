#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::net {

/// Tells when files that were just read should be read again. It follows symbolic links, which is
/// how Kubernetes replaces a secret.
class FileWatch {
public:
    FileWatch() = default;
    /// Empty paths are skipped. If one is a pipe, which gives its text only once, none is watched.
    explicit FileWatch(std::vector<std::string> paths);

    /// Whether any may have changed since the last call.
    bool changed();

private:
    using Stamp = std::array<std::int64_t, 3>;

    std::vector<std::string> paths_;
    std::vector<Stamp> stamps_;
    /// A file was written so recently that another write could leave the same time on it.
    bool isUnsettled_ = false;
};

} // namespace spanfire::net
