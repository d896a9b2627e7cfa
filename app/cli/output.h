#pragma once

#include "model/base/json_writer.h"

#include <string_view>

/// Standard output.
namespace spanfire::cli {

/// Writes the bytes unchanged.
void print(std::string_view bytes);
/// One line, with control characters escaped.
void printLine(std::string_view text = {});
void printJson(const JsonWriter& json);

} // namespace spanfire::cli
