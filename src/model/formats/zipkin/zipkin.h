#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// Zipkin's v2 JSON: a list of spans.
namespace spanfire::formats::zipkin {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::zipkin
