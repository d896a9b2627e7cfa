#pragma once

#include "reference/command_help.h"

#include <span>
#include <string>

namespace spanfire::reference {

/// spanfire(1), in roff.
std::string manPage(std::span<const CommandHelp> commands);

} // namespace spanfire::reference
