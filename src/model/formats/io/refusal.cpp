#include "model/formats/io/refusal.h"

#include "model/base/text.h"

#include <cmath>

namespace spanfire::formats {

void throwRefusal(Errc code, Refusal::Kind kind, fmt::string_view text, fmt::format_args args) {
    throw Refusal({code, fmt::vformat(text, args)}, kind);
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t kLength = 40;
    return fmt::format("'{}{}'", printable(text.substr(0, kLength)),
                       text.size() > kLength ? "..." : "");
}

std::int64_t checkedSum(std::int64_t a, std::int64_t b) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        invalidRecord("{} + {} does not fit in 64 bits", a, b);
    return sum;
}

std::int64_t checkedProduct(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        invalidRecord("{} times {} does not fit in 64 bits", a, b);
    return product;
}

std::int64_t checkedRound(double value) {
    if (!(std::abs(value) < 0x1p63))
        invalidRecord("{} does not fit in 64 bits", value);
    return std::llround(value);
}

std::int64_t checkedScale(double value, std::int64_t unit) {
    const auto whole = checkedRound(value);
    const auto fraction = value - static_cast<double>(whole);
    return checkedSum(checkedProduct(whole, unit),
                      checkedRound(fraction * static_cast<double>(unit)));
}

} // namespace spanfire::formats
