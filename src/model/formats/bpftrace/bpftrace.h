#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The maps that bpftrace prints, where a key has a stack and the value is a number.
namespace spanfire::formats::bpftrace {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::bpftrace
