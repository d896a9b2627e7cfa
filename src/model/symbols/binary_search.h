#pragma once

#include "model/base/result.h"

#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::symbols {

struct BuildId {
    std::string hex;
    bool isHeadTailHash = false; ///< Else it is taken for a GNU build id.

    auto operator<=>(const BuildId&) const = default;
};

/// The ELF files below some folders, by build id.
class BinarySearch {
public:
    /// A folder that cannot be read adds to `errors`. A file may stand for a folder.
    BinarySearch(const std::vector<std::string>& folders, std::vector<Error>& errors,
                 std::stop_token stop);

    /// The binary and its debug files, from the folders and from the system's build-id tree.
    std::vector<std::filesystem::path> find(const BuildId& id) const;

private:
    void add(const std::filesystem::path& path);

    std::multimap<std::string, std::filesystem::path> byGnuId_;
    std::map<std::string, std::pair<std::filesystem::path, std::string>>
        byHash_; ///< With its GNU id.
};

} // namespace spanfire::symbols
