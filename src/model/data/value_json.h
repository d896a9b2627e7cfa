#pragma once

#include "model/base/json_writer.h"
#include "model/data/dictionary.h"

namespace spanfire::data {

/// The value with its own type. Bytes are written in hex.
void writeJson(JsonWriter& json, const Dictionary& dictionary, const Value& value);

} // namespace spanfire::data
