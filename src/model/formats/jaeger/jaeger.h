#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/reading.h"

#include <string_view>

/// Traces as Jaeger's UI downloads them and its HTTP API returns them.
namespace spanfire::formats::jaeger {

bool recognize(Json root);
void read(Json root, std::string_view text, Reading& reading);

} // namespace spanfire::formats::jaeger
