#pragma once

#include "gui/launch.h"

namespace spanfire::cli {

using OpenWindow = std::function<Result<void>(const gui::Launch&)>;

/// Adds `spanfire [SOURCE...]` and `spanfire demo`, which call `open` once their flags are sound.
void addWindowCommands(const OpenWindow& open);

} // namespace spanfire::cli
