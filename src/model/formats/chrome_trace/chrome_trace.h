#pragma once

#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The Trace Event Format, as Chrome, Node.js, clang, Bazel, PyTorch and others write it.
namespace spanfire::formats::chrome_trace {

/// An array of events, or an object with `traceEvents`. The array need not be closed.
bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::chrome_trace
