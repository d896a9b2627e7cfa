#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace spanfire::formats {

/// The lines of a small text file, as UTF-8 and without their line ends.
Result<std::vector<std::string>> readLines(const std::filesystem::path& path,
                                           std::uintmax_t mostBytes);

} // namespace spanfire::formats
