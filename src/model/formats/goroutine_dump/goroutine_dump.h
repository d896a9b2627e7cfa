#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The stacks that Go prints for a panic, for SIGQUIT and at /debug/pprof/goroutine?debug=2.
namespace spanfire::formats::goroutine_dump {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::goroutine_dump
