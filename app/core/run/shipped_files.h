#pragma once

#include "model/base/result.h"

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::core {

/// A file of the repository's folder `runtimes`, which is built into the binary.
struct ShippedFile {
    std::string_view path;
    std::string_view text;
};
using ShippedFiles = std::vector<ShippedFile>;

/// All of them. The build writes the definition.
std::span<const ShippedFile> shippedFiles();

/// What `setup` needs to install a runtime's packages, by paths below `runtimes/NAME`.
ShippedFiles setupFilesOf(std::string_view runtime);

/// What `run` makes that runtime load first, by paths below `runtimes/NAME/bootstrap`.
ShippedFiles bootstrapFilesOf(std::string_view runtime);

/// Changes with any of the paths or texts.
std::string digestOf(const ShippedFiles& files);

/// Writes those files into the folder that it lacks.
Result<void> writeOut(const ShippedFiles& files, const std::filesystem::path& folder);

} // namespace spanfire::core
