#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// perf's own recordings, which the installed `perf script` turns into text.
namespace spanfire::formats::perf_data {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::perf_data
