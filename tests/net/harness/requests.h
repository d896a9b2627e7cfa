#pragma once

#include "model/reception/status.h"

#include <cstdint>
#include <string>

namespace spanfire::test {

struct RequestSpec {
    /// Records are numbered from here, and equal numbers make equal records. A span's number is
    /// its id, so one numbered 0 is invalid; a sample links to the span of its number.
    std::uint64_t first = 1;
    std::uint64_t count = 1;
    std::string service = "shop";
    std::size_t paddingBytes = 0; ///< Of text that hardly compresses, on each span.
};

inline constexpr std::int64_t kSampleValue = 10'000'000;

/// A protobuf export request. Profiles are one profile, with samples in `main;work`.
std::string requestOf(reception::Signal signal, const RequestSpec& spec = {});

/// One span as OTLP/JSON.
std::string jsonSpan(const std::string& spanId);

} // namespace spanfire::test
