#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace spanfire::query {

/// What a sample type measures, however its producer spells it: "cpu-time" in microseconds and
/// "cpu" in "ns" are both {"cpu", "nanoseconds"}.
struct Quantity {
    std::string name;
    std::string baseUnit;

    auto operator<=>(const Quantity&) const = default;
};

Quantity quantityOf(std::string_view name, std::string_view unit);

/// How many of its quantity's base unit one of this unit is.
std::int64_t baseUnitsPer(std::string_view unit);

} // namespace spanfire::query
