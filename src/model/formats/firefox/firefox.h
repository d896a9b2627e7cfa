#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The two formats of the Firefox Profiler: Gecko's, which Firefox and perf write, and the
/// processed one, which the Profiler's page, samply and Python write.
namespace spanfire::formats::firefox {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::firefox
