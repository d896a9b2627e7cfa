#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// What `perf script` prints, with any choice of its columns.
namespace spanfire::formats::perf_script {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::perf_script
