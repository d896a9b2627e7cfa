#pragma once

#include <cstddef>
#include <cstdint>

/// Far above real use; docs/formats.md states them.
namespace spanfire::formats {

inline constexpr std::size_t kMiB = std::size_t{1} << 20;

/// Whatever must be in memory at once: a JSON document, an OTLP message, a JFR chunk.
inline constexpr std::size_t kMaxDocumentBytes = 1024 * kMiB;
/// A line of a text format, or one top-level field of a pprof file.
inline constexpr std::size_t kMaxLineBytes = 64 * kMiB;
/// A file may unpack to this much, and beyond it to `kMaxInflateRatio` times its own size.
inline constexpr std::size_t kInflateAllowanceBytes = 256 * kMiB;
inline constexpr std::uint64_t kMaxInflateRatio = 500;
/// Archives, compression and text encodings inside each other.
inline constexpr int kMaxWrappers = 8;
inline constexpr std::size_t kMaxJsonDepth = 1024;
inline constexpr std::size_t kMaxSampleTypes = 1024;

} // namespace spanfire::formats
