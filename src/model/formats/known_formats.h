#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

namespace spanfire::formats {

/// How much of a file is looked at to tell its format.
inline constexpr std::size_t kHeadBytes = std::size_t{128} << 10;

/// Reads input that is neither compressed nor an archive, in whichever format it has.
void readKnownFormat(Input& input, ReadContext& context);

} // namespace spanfire::formats
