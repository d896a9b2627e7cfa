#pragma once

#include "core/run/program.h"
#include "core/run/summary.h"
#include "model/base/result.h"

#include <filesystem>

namespace spanfire::core {

struct AgentChoice {
    /// OpenTelemetry agents or the Injector, told by their names. With none, the program gets the
    /// installed agent of its runtime; where that cannot be told, as with a shell script, all.
    std::vector<std::string> paths;
    bool profiler = true;
    std::filesystem::path root = "/"; ///< Above the system's packages.
};

/// Makes the program load its agents, and the profiler that `spanfire setup` left for each. The
/// program's notes say what was done, or how to get what is missing.
Result<Sampling> attachAgents(Program& program, const AgentChoice& choice);

} // namespace spanfire::core
