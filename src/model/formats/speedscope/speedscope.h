#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/reading.h"

#include <string_view>

/// speedscope's own file format, sampled or evented.
namespace spanfire::formats::speedscope {

bool recognize(Json root);
void read(Json root, std::string_view text, Reading& reading);

} // namespace spanfire::formats::speedscope
