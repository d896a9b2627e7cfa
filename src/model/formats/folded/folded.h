#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// Folded stacks: "main;work 12", one stack a line.
namespace spanfire::formats::folded {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::folded
