#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/reading.h"

#include <string_view>

/// Zipkin's v2 JSON: a list of spans.
namespace spanfire::formats::zipkin {

bool recognize(Json root);
void read(Json root, std::string_view text, Reading& reading);

} // namespace spanfire::formats::zipkin
