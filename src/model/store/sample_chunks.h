#pragma once

#include "model/base/result.h"
#include "model/base/time.h"
#include "model/data/profile.h"

#include <cstdint>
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

/// A chunk stores each by itself, so that a query decodes only those that it reads.
enum class SampleColumn : std::uint8_t { Stacks, Labels, Times, Values };
inline constexpr std::size_t kSampleColumns = 4;

struct Chunk {
    TimeRange time; ///< Of its timed rows.
    std::string stacks;
    std::string attributes;
    std::string times; ///< No bytes in a profile without times.
    std::string values;
};

/// One column of one chunk.
struct DecodedColumn {
    std::size_t rows = 0;
    std::vector<std::uint32_t> ids;    ///< Stacks or labels.
    std::vector<std::int64_t> numbers; ///< Times; or the values of one type after another.
};

Chunk encodeChunk(const data::Samples& samples, std::size_t chunk);
Result<DecodedColumn> decodeColumn(std::string_view stored, SampleColumn column, std::size_t rows,
                                   std::size_t types);
/// What `decodeColumn` would give for these samples.
DecodedColumn columnOf(const data::Samples& samples, SampleColumn column, std::size_t chunk);
/// Adds the chunk's rows to all columns but the links.
Result<void> appendChunk(const Chunk& stored, std::size_t rows, data::Samples& samples);

struct DecodedLinks {
    std::vector<data::Link> links;
    std::vector<std::uint32_t> rows; ///< Where the rows of each link start, and then their end.
};

/// As `DecodedLinks::rows`.
std::vector<std::uint32_t> linkRowsOf(const data::Profile& profile);
std::string encodeLinks(const data::Profile& profile);
Result<DecodedLinks> decodeLinks(std::string_view block);

} // namespace spanfire::store
