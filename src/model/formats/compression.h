#pragma once

#include "model/base/result.h"

#include <cstddef>
#include <string>
#include <string_view>

namespace spanfire::formats {

enum class Compression { None, Gzip, Zlib, Zstd, SnappyFramed, SnappyBlock, Lz4 };

/// Told by the first bytes. A snappy block has no magic, so it reads as `None`.
Compression sniffCompression(std::string_view head);

/// Fails with `Errc::TooLarge` as soon as the output would pass `limitBytes`.
Result<std::string> inflate(Compression compression, std::string_view bytes,
                            std::size_t limitBytes);

std::string compress(Compression compression, std::string_view bytes);

} // namespace spanfire::formats
