#pragma once

#include "model/base/result.h"
#include "reference/command_help.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's name.
class App;
}

namespace spanfire::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1; ///< An input or the system failed.
inline constexpr int kWrongUsage = 2;

/// Declares a command's arguments. It keeps CLI11, which is slow to compile, in one file.
/// Names are as CLI11 takes them ("-w,--workspace"); targets must outlive the parsing.
class Flags {
public:
    using Parse = std::function<Result<void>(std::string_view)>;
    enum class Need { Optional, Required };

    Flags(CLI::App& app, std::vector<std::string>& arguments)
        : app_(&app), arguments_(&arguments) {}

    void flag(std::string_view name, bool& target, std::string_view help);
    void text(std::string_view name, std::string_view valueName, std::string& target,
              std::string_view help, Need need = Need::Optional);
    /// `parse` is called for each use of the option, in order, and its error is wrong usage.
    /// With no `valueName` the option is a switch.
    void parsed(std::string_view name, std::string_view valueName, Parse parse,
                std::string_view help, Need need = Need::Optional);
    void positionals(std::string_view name, std::vector<std::string>& target, std::string_view help,
                     Need need = Need::Optional);
    /// All that follows the first `--`, word for word.
    void afterDashes(std::vector<std::string>& target, std::string_view help);
    /// Adds a paragraph to the summary in `--help`.
    void explain(std::string_view text);
    /// Lists the options that are declared from here on under this heading.
    void heading(std::string_view title);

private:
    CLI::App* app_;
    std::vector<std::string>* arguments_;
};

/// Runs after parsing, and returns the exit status.
using Run = std::function<int()>;

/// A constant of this type adds a command. The one with no name runs when none is named.
struct Command {
    /// Help lists commands by `order`.
    Command(int order, std::string_view name, std::string_view summary,
            std::function<Run(Flags&)> define);
};

int runCommandLine(int argc, char** argv);

/// What `--help` says of each command, in order.
std::vector<reference::CommandHelp> describeCommands();

/// One line on standard error.
void warn(std::string_view message);
/// Prints the error and returns the exit status for it.
int report(const Error& error);

} // namespace spanfire::cli
