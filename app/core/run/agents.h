#pragma once

#include "core/run/program.h"
#include "model/base/result.h"

#include <filesystem>

namespace spanfire::core {

/// Makes the program load this OpenTelemetry agent or the Injector. The path's name tells which.
Result<void> attachAgent(Program& program, const std::filesystem::path& agent);

/// Makes the program load the installed agent of its runtime, or notes how to get one. Where the
/// runtime cannot be told, as with a shell script, it gets every agent that is installed.
void attachInstalledAgents(Program& program, const std::filesystem::path& root = "/");

} // namespace spanfire::core
