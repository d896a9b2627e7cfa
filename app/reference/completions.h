#pragma once

#include "reference/command_help.h"

#include <span>
#include <string>

namespace spanfire::reference {

/// Scripts that complete commands, options and files. The first command is the one without a name.
std::string bashCompletion(std::span<const CommandHelp> commands);
std::string zshCompletion(std::span<const CommandHelp> commands);
std::string fishCompletion(std::span<const CommandHelp> commands);

} // namespace spanfire::reference
