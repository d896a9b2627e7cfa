#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The statistics that Python's cProfile and profile save: a dictionary in Python's marshal format.
namespace spanfire::formats::pstats {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::pstats
