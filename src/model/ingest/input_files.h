#pragma once

#include "model/ingest/import.h"

#include <cstdint>
#include <span>
#include <vector>

namespace spanfire::ingest {

struct InputFile {
    Input input;
    std::uint64_t bytes = 0; ///< Zero where the size is not known.
};

/// Replaces each folder by the files below it, in order of name. Hidden files, a workspace's side
/// files and `destination` itself are passed over. A folder that gives nothing adds to `errors`.
std::vector<InputFile> listFiles(std::span<const Input> inputs,
                                 const std::filesystem::path& destination,
                                 std::vector<Error>& errors);

} // namespace spanfire::ingest
