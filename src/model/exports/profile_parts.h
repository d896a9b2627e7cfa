#pragma once

#include "model/data/profile.h"

#include <cstdint>
#include <span>

namespace spanfire::exports {

/// Some rows as a profile of their own. It has neither the id nor the payload of the whole.
data::Profile partOf(const data::Profile& whole, std::span<const std::uint32_t> rows);

} // namespace spanfire::exports
