#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The protobuf reply of Tempo's /api/v2/traces, which wraps an OTLP message.
namespace spanfire::formats::tempo {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::tempo
