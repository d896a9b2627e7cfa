#pragma once

#include "model/reception/address.h"

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace spanfire::core {

/// A program that is about to be started.
struct Program {
    std::vector<std::string> command; ///< Never empty.
    std::map<std::string, std::string> environment;
    std::filesystem::path folder;
    std::vector<std::string> notes; ///< What the user should know of what was done to it.

    /// Empty if it is not set.
    std::string variable(const std::string& name) const;
    void prepend(const std::string& name, const std::string& item, char separator);
    void append(const std::string& name, const std::string& item, char separator);
};

/// The command with this process's environment and folder.
Program programHere(std::vector<std::string> command);

/// $XDG_DATA_HOME/spanfire or the like: the folder in that variable, else the one below $HOME.
std::filesystem::path userFolder(const Program& program, const std::string& variable,
                                 const std::filesystem::path& belowHome);

/// The file that the command starts; empty if there is none.
std::filesystem::path executableOf(const Program& program);

/// This process's own file; where the system does not say, its name, to be found on PATH.
std::filesystem::path ownExecutable();

/// The name in the environment, or else that of the jar, script, module or program.
std::string serviceNameOf(const Program& program);

/// Sets the variables that make an SDK or a profiler send promptly to these endpoints, under this
/// name.
void pointAt(Program& program, const reception::Endpoints& endpoints, const std::string& service);

/// How long the SDKs then keep a span before they send it.
inline constexpr std::chrono::milliseconds kExportDelay{200};

} // namespace spanfire::core
