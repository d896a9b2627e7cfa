#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// V8's CPU profiles and sampled heap profiles, as Chrome, Node, Deno and Bun save them.
namespace spanfire::formats::cpuprofile {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::cpuprofile
