#pragma once

#include "model/base/result.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace spanfire {

inline constexpr std::int64_t kSecondNs = 1'000'000'000;

/// A time before 2000 is an uptime or a missing clock, not a date.
constexpr bool isDate(std::int64_t timeNs) {
    return timeNs >= 946'684'800 * kSecondNs;
}

/// Unix nanoseconds, both ends included. The default is empty and grows by `include`.
struct TimeRange {
    std::int64_t firstNs = std::numeric_limits<std::int64_t>::max();
    std::int64_t lastNs = std::numeric_limits<std::int64_t>::min();

    bool empty() const { return firstNs > lastNs; }
    std::int64_t lengthNs() const { return empty() ? 0 : lastNs - firstNs; }
    bool contains(std::int64_t timeNs) const { return firstNs <= timeNs && timeNs <= lastNs; }
    bool overlaps(const TimeRange& other) const {
        return std::max(firstNs, other.firstNs) <= std::min(lastNs, other.lastNs);
    }
    void include(std::int64_t timeNs) { include({timeNs, timeNs}); }
    void include(const TimeRange& other) {
        firstNs = std::min(firstNs, other.firstNs);
        lastNs = std::max(lastNs, other.lastNs);
    }
    bool operator==(const TimeRange&) const = default;
};

std::int64_t nowNs();

/// RFC 3339; Unix time in seconds, milli-, micro- or nanoseconds (told by size); "now"; or a
/// duration before `currentNs`, such as "-15m".
Result<std::int64_t> parseTime(std::string_view text, std::int64_t currentNs);

/// "100ms", "1.5s", "1h30m", in nanoseconds. Units: ns, us, ms, s, m, h, d.
Result<std::int64_t> parseDuration(std::string_view text);

/// RFC 3339 in UTC, with every digit that is needed to read it back.
std::string formatTime(std::int64_t timeNs);

/// A duration that `parseDuration` reads back exactly.
std::string formatExactDuration(std::int64_t durationNs);

} // namespace spanfire
