#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace spanfire {

/// Nanoseconds in one of a time unit, in any common spelling; nothing for other units.
std::optional<std::int64_t> nanosecondsPer(std::string_view unit);

/// For people, to three figures where the unit scales: "12.3 ms", "4.20 MiB", "1,234", "7 cycles".
std::string formatValue(double value, std::string_view unit);
std::string formatDuration(double nanoseconds);
std::string formatBytes(double bytes);
std::string formatCount(std::int64_t count);

/// "1 sample", "1,200 samples". The noun's plural ends in s.
std::string countOf(std::int64_t count, std::string_view noun);

/// "12.3%"; "-" where the whole is zero.
std::string formatShare(double part, double whole);

/// "1000", "64MiB", "2GB".
Result<std::uint64_t> parseBytes(std::string_view text);

} // namespace spanfire
