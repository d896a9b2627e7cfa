#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// A flame graph as Pyroscope renders and exports it.
namespace spanfire::formats::flamebearer {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::flamebearer
