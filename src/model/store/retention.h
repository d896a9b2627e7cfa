#pragma once

#include <cstdint>

namespace spanfire::store {

/// What a workspace keeps. The limits apply to received data, and zero is no limit.
struct Retention {
    /// As more is received, the oldest segments are dropped to keep the file under this size.
    std::uint64_t maxBytes = 0;
    /// A segment is dropped once all of it was received this long ago.
    std::int64_t maxAgeNs = 0;
    /// Otherwise a segment keeps the originals that were wholly understood only up to
    /// `kOriginalBytesPerSegment`.
    bool keepsAllOriginals = false;
};

/// An OTLP Profiles message repeats its dictionary, so it is ten times the size of what it adds.
inline constexpr std::int64_t kOriginalBytesPerSegment = 16 << 20;

} // namespace spanfire::store
