#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The format of Valgrind's Callgrind and Cachegrind, which Xdebug and others write too.
namespace spanfire::formats::callgrind {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

} // namespace spanfire::formats::callgrind
