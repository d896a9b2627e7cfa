#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// Traces as Jaeger's UI downloads them and its HTTP API returns them.
namespace spanfire::formats::jaeger {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::jaeger
