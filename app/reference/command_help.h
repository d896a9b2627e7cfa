#pragma once

#include <string>
#include <vector>

/// The command line as plain data, and the documents that are made of it.
namespace spanfire::reference {

struct OptionHelp {
    std::vector<std::string> names; ///< With their dashes: "-w", "--workspace".
    std::string valueName;          ///< Empty for a switch.
    std::string text;
    std::string heading;
    bool required = false;

    /// Told by the value's name, such as FILE, DIR or OUT.png.
    bool takesPath() const;
};

struct CommandHelp {
    std::string name; ///< Empty for what runs when no command is named.
    std::string summary;
    std::vector<OptionHelp> positionals;
    std::vector<OptionHelp> options;
    std::string afterDashes; ///< Describes the program that follows `--`, if one does.
};

} // namespace spanfire::reference
