#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// speedscope's own file format, sampled or evented.
namespace spanfire::formats::speedscope {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::speedscope
