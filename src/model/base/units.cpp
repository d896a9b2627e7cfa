#include "model/base/units.h"

#include "model/base/text.h"

#include <cmath>
#include <span>

namespace spanfire {
namespace {

struct Scale {
    std::string_view name;
    double size;
};

constexpr Scale kTimeScales[] = {{"ns", 1},  {"µs", 1e3},   {"ms", 1e6},
                                 {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};
constexpr Scale kByteScales[] = {
    {"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};

std::string threeFigures(double value) {
    const double size = std::abs(value);
    if (size >= 99.95 && size < 1e18)
        return formatCount(std::llround(value));
    if (size < 0.995 || size >= 1e18)
        return fmt::format("{:.3g}", value);
    return fmt::format("{:.{}f}", value, size < 9.995 ? 2 : 1);
}

std::string wholeOrThreeFigures(double value) {
    const bool whole = value == std::round(value) && std::abs(value) < 1e18;
    return whole ? formatCount(std::llround(value)) : threeFigures(value);
}

/// Moves to the next unit only once the figure would pass 999, so 90 s is not "1.50 min".
std::string scaled(double value, std::span<const Scale> scales) {
    if (value == 0)
        return "0";
    std::size_t step = 0;
    while (step + 1 < scales.size() && std::abs(value) / scales[step].size >= 999.5)
        ++step;
    const double figure = value / scales[step].size;
    return fmt::format("{} {}", step ? threeFigures(figure) : wholeOrThreeFigures(figure),
                       scales[step].name);
}

} // namespace

std::optional<std::int64_t> nanosecondsPer(std::string_view unit) {
    if (unit.size() > 2 && unit.ends_with('s') && unit != "µs")
        unit.remove_suffix(1);
    if (unit == "nanosecond" || unit == "ns")
        return 1;
    if (unit == "microsecond" || unit == "us" || unit == "µs")
        return 1'000;
    if (unit == "millisecond" || unit == "ms")
        return 1'000'000;
    if (unit == "second" || unit == "sec" || unit == "s")
        return 1'000'000'000;
    return std::nullopt;
}

std::string formatValue(double value, std::string_view unit) {
    if (const auto scale = nanosecondsPer(unit))
        return formatDuration(value * static_cast<double>(*scale));
    if (unit == "bytes" || unit == "byte" || unit == "By")
        return formatBytes(value);
    if (unit.empty() || unit == "count" || unit == "1")
        return wholeOrThreeFigures(value);
    return fmt::format("{} {}", wholeOrThreeFigures(value), unit);
}

std::string formatDuration(double nanoseconds) {
    return scaled(nanoseconds, kTimeScales);
}

std::string formatBytes(double bytes) {
    return scaled(bytes, kByteScales);
}

std::string formatCount(std::int64_t count) {
    auto text = fmt::format("{}", count);
    const std::size_t sign = count < 0 ? 1 : 0;
    for (auto end = text.size(); end > sign + 3; end -= 3)
        text.insert(end - 3, ",");
    return text;
}

std::string countOf(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

std::string formatShare(double part, double whole) {
    return whole == 0 ? "-" : fmt::format("{:.1f}%", part == 0 ? 0.0 : 100 * part / whole);
}

Result<std::uint64_t> parseBytes(std::string_view text) {
    constexpr Scale kSuffixes[] = {{"", 1},       {"b", 1},       {"k", 0x1p10},   {"kib", 0x1p10},
                                   {"kb", 1e3},   {"m", 0x1p20},  {"mb", 1e6},     {"mib", 0x1p20},
                                   {"g", 0x1p30}, {"gb", 1e9},    {"gib", 0x1p30}, {"t", 0x1p40},
                                   {"tb", 1e12},  {"tib", 0x1p40}};
    text = trim(text);
    const auto split = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parseDouble(text.substr(0, split));
    const auto suffix = lowerCase(trim(text.substr(split)));
    for (const auto& scale : kSuffixes)
        if (number && suffix == scale.name && *number * scale.size < 0x1p63)
            return static_cast<std::uint64_t>(*number * scale.size);
    return fail(Errc::Usage, "'{}' is not a size; expected bytes, or one like 64MiB or 2GB", text);
}

} // namespace spanfire
