#pragma once

#include "model/formats/io/read_context.h"

#include <string_view>

namespace spanfire::formats {

/// Refuses a file of a format that is known and not read, with its name and the way to convert it.
void refuseIfUnread(std::string_view head, const ReadContext& context);

} // namespace spanfire::formats
