#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The aggregations that DTrace prints, where a key has a stack and the value is a number.
namespace spanfire::formats::dtrace {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::dtrace
