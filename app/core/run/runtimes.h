#pragma once

#include "core/run/program.h"
#include "model/base/result.h"

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace spanfire::core {

using Paths = std::vector<std::filesystem::path>;

/// Where one runtime's OpenTelemetry agent may be, and how a program is made to load it.
struct Runtime {
    std::string_view name;
    std::vector<std::string_view> commands; ///< Less any version that ends them.
    /// The variable through which it is attached, and what that holds if the user has done so.
    std::string variable;
    std::string_view sign;
    /// Set if the agent is a file; else the agent is a folder that holds `content`.
    std::string_view extension;
    std::string_view content;
    bool injected = true; ///< Whether the Injector attaches the system's agent.
    /// Where the user may have installed it, the nearest to the program first.
    Paths (*places)(const Program&);
    Paths systemPlaces; ///< Below /usr/lib/opentelemetry.
    void (*attach)(Program&, const std::filesystem::path& agent);
    std::string_view howToGet;

    /// The rest is for the runtimes that `spanfire setup` knows, under this name.
    std::string_view setupName;
    std::string_view installedAgent; ///< Within the installation.
    /// Makes the program load what Spanfire adds to an agent: its bootstrap files, which have been
    /// written to that folder, and the profiler. `installation` is empty if there is none.
    void (*addBootstrap)(Program&, const std::filesystem::path& bootstrap,
                         const std::filesystem::path& installation) = nullptr;

    bool isAgent(const std::filesystem::path& path) const;
};

std::span<const Runtime> runtimes();

/// Told by the program's name or its #! line; null if it cannot be.
const Runtime* runtimeOf(const Program& program);

/// The variable that is "off" where the bootstrap files must start no profiler.
inline const std::string kProfilerVariable = "SPANFIRE_PROFILER";

bool isThere(const std::filesystem::path& path);
/// At most this many bytes; none if it cannot be read.
std::string startOf(const std::filesystem::path& file, std::size_t size);

} // namespace spanfire::core
