#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <string>
#include <string_view>

/// Reading and writing the values that several options share.
namespace spanfire::reception {

/// Refuses empty text: an unset shell variable must not switch a protection off.
Result<void> takeText(std::string& target, std::string_view text);

/// A size that `parseBytes` reads back; empty for zero.
std::string exactSize(std::uint64_t bytes);

} // namespace spanfire::reception
