#pragma once

#include "core/run/program.h"

#include <span>
#include <string_view>

namespace spanfire::core {

using Words = std::vector<std::string>;

/// How `spanfire setup` installs one runtime's agent and profiler. The versions are pinned in the
/// files of `runtimes/NAME`, which lie in the folder where the commands run.
struct Recipe {
    struct Step {
        std::string purpose;
        Words command;
    };

    std::string_view name;
    std::string_view summary; ///< What is installed, from where, and about how large it is.
    /// Ways to call the ecosystem's installer; the first that works is taken.
    std::vector<Words> installers;
    std::vector<std::string> otherTools;
    std::string_view needs; ///< For one who lacks these.
    std::vector<Step> (*steps)(const Words& installer);
    std::string_view example; ///< A command to run afterwards.
};

std::span<const Recipe> recipes();

/// A folder within the installation, for downloads and the like, which is removed at the end.
inline constexpr std::string_view kScratchFolder = "scratch";

} // namespace spanfire::core
