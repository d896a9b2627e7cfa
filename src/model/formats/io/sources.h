#pragma once

#include "model/formats/io/input.h"

#include <filesystem>
#include <stop_token>
#include <string_view>

namespace spanfire::formats {

/// The bytes must outlive the source.
ByteSource memorySource(std::string_view bytes);

/// "-" is standard input. Waiting for a pipe ends when `stop` is requested.
ByteSource fileSource(const std::filesystem::path& path, std::stop_token stop);

/// Runs a source on a thread of its own, a few blocks ahead of the reader.
ByteSource readAhead(ByteSource source);

} // namespace spanfire::formats
