#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

namespace spanfire::formats {

/// Reads input that is neither compressed nor an archive, in whichever format it has.
void readKnownFormat(Input& input, ReadContext& context);

} // namespace spanfire::formats
