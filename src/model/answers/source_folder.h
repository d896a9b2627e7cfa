#pragma once

#include "model/base/result.h"

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::answers {

struct SourceText {
    std::filesystem::path path; ///< Relative to the folder.
    std::vector<std::string> lines;
    bool ambiguous = false; ///< Another file's path matches the recorded one equally well.
};

/// The file in the folder whose path ends most like the one that a profile recorded. A profile may
/// come from anyone, so nothing outside the folder is opened, whatever the path or the folder's
/// symbolic links say.
Result<SourceText> readSource(const std::filesystem::path& folder, std::string_view recorded,
                              std::stop_token stop = {});

} // namespace spanfire::answers
