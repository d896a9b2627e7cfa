#pragma once

#include "model/base/result.h"

#include <string>
#include <string_view>

namespace spanfire::store {

/// A zstd frame with a checksum. No bytes pack to no bytes.
std::string pack(std::string_view bytes);
Result<std::string> unpack(std::string_view packed);

/// The error for stored bytes that no release wrote.
tl::unexpected<Error> damaged(std::string_view what);

} // namespace spanfire::store
