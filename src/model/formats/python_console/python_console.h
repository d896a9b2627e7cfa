#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// What the ConsoleSpanExporter of OpenTelemetry's Python SDK prints: a JSON document a span.
namespace spanfire::formats::python_console {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

/// Whether such a span is in the head of a file that starts with the program's own output.
bool isAmongOutput(std::string_view head);

} // namespace spanfire::formats::python_console
