#include "net/pull/request.h"

namespace spanfire::net {

Result<coverage::Interval> pullRange(std::optional<std::int64_t> fromNs,
                                     std::optional<std::int64_t> toNs) {
    constexpr std::int64_t kHourNs = 3600 * kSecondNs;
    const auto currentNs = nowNs();
    const auto endNs = std::min(toNs.value_or(currentNs), currentNs + 24 * kHourNs);
    if (!isDate(endNs) || !isDate(fromNs.value_or(endNs)))
        return fail(Errc::Usage, "the range must lie after the year 2000");
    const coverage::Interval range{fromNs.value_or(endNs - kHourNs), endNs};
    if (range.empty())
        return fail(Errc::Usage, "the range from {} to {} is empty", formatTime(range.fromNs),
                    formatTime(range.toNs));
    return range;
}

} // namespace spanfire::net
