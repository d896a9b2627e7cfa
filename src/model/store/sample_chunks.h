#pragma once

#include "model/base/result.h"
#include "model/base/time.h"
#include "model/data/profile.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// A profile's sorted rows as chunks, and the links that say which rows belong to which span.
namespace spanfire::store {

/// Every chunk but a profile's last has this many rows, so a row's number names its chunk.
inline constexpr std::size_t kChunkRows = 8192;

constexpr std::size_t chunkCount(std::size_t rows) {
    return (rows + kChunkRows - 1) / kChunkRows;
}

template <class T>
std::span<T> rowsOf(std::span<T> column, std::size_t chunk) {
    const auto first = std::min(chunk * kChunkRows, column.size());
    return column.subspan(first, std::min(kChunkRows, column.size() - first));
}

struct Chunk {
    TimeRange time; ///< Of its timed rows.
    std::string stacks;
    std::string attributes;
    std::string times; ///< No bytes in a profile without times.
    std::string values;
};

Chunk encodeChunk(const data::Samples& samples, std::size_t chunk);
/// Fills the chunk's rows of columns that already have their size.
Result<void> decodeChunk(const Chunk& stored, std::size_t chunk, data::Samples& samples);

std::string encodeLinks(const data::Profile& profile);
/// Sets the profile's links and returns where the rows of each start, and then their end.
Result<std::vector<std::uint32_t>> decodeLinks(std::string_view block, data::Profile& profile);

} // namespace spanfire::store
