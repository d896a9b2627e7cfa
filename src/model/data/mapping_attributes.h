#pragma once

#include <string_view>

namespace spanfire::data {

/// A mapping with this attribute has addresses that count from the binary's first loaded byte, as
/// in Firefox's profiles. They are the binary's own addresses only if it is position-independent.
inline constexpr std::string_view kRelativeAddresses = "spanfire.mapping.relative_addresses";

} // namespace spanfire::data
