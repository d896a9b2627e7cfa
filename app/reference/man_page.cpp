#include "reference/man_page.h"

#include "model/base/time.h"

#include <fmt/format.h>

#include <cstdlib>
#include <map>

namespace spanfire::reference {
namespace {

constexpr std::string_view kManIntroduction = R"(.SH NAME
spanfire \- explore flame graphs linked to traces
.SH SYNOPSIS
.B spanfire
.RI [ COMMAND ]
.RI [ OPTION ]...
.RI [ SOURCE ]...
.SH DESCRIPTION
Spanfire shows which code ran in a request, and what changed between versions.
It opens profiles and traces, or receives them over OTLP.
The window and the commands give the same answers.
.PP
A
.I SOURCE
is a file in any supported format, a folder, a workspace, an http or https URL,
or \- for standard input.
)";

constexpr std::string_view kManEnding = R"(.SH EXIT STATUS
.TP
0
Done.
.TP
1
An input or the system failed.
.TP
2
Wrong usage.
.TP
3
\fBdiff \-\-fail\-on\-regression\fR found a significant increase.
.PP
\fBrun\fR exits with the status of its program.
.SH SEE ALSO
The manual, in \fIshare/doc/spanfire\fR under the installation's prefix.
)";

/// Today, unless a reproducible build names the day.
std::string dateOfPage() {
    const char* fixed = std::getenv("SOURCE_DATE_EPOCH");
    const auto time = formatTime(parseTime(fixed ? fixed : "", 0).value_or(nowNs()));
    return time.substr(0, time.find('T'));
}

std::string roff(std::string_view text) {
    std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
    for (const char each : text)
        escaped += each == '\\' ? "\\e" : each == '-' ? "\\-" : std::string(1, each);
    return escaped;
}

std::string spelling(const OptionHelp& option) {
    std::string names;
    for (const auto& name : option.names)
        names += fmt::format("{}\\fB{}\\fR", names.empty() ? "" : ", ", roff(name));
    return option.valueName.empty() ? names
                                    : fmt::format("{} \\fI{}\\fR", names, roff(option.valueName));
}

std::string synopsis(const CommandHelp& command) {
    std::string line = "\\fBspanfire" + (command.name.empty() ? "" : " " + command.name) + "\\fR";
    for (auto option : command.options)
        if (option.required) {
            option.names.resize(1);
            line += " " + spelling(option);
        }
    line += " [\\fIOPTION\\fR]...";
    for (const auto& each : command.positionals)
        line += each.required ? fmt::format(" \\fI{}\\fR...", each.names.front())
                              : fmt::format(" [\\fI{}\\fR]...", each.names.front());
    return command.afterDashes.empty() ? line : line + " \\-\\- \\fIPROGRAM\\fR [\\fIARG\\fR]...";
}

/// Lists a group of options in full only under the first command that has it.
class OptionGroups {
public:
    std::string describe(const CommandHelp& command) {
        std::vector<std::string> headings;
        std::map<std::string, std::string> lists;
        for (const auto& option : command.options) {
            if (!lists.contains(option.heading))
                headings.push_back(option.heading);
            lists[option.heading] +=
                fmt::format(".TP\n{}\n{}\n", spelling(option), roff(option.text));
        }
        std::string text;
        for (const auto& each : command.positionals)
            text += fmt::format(".TP\n\\fI{}\\fR\n{}\n", each.names.front(), roff(each.text));
        for (const auto& heading : headings) {
            const auto& list = lists[heading];
            const auto [first, isNew] = firstUsers_.try_emplace(list, titleOf(command));
            if (heading == headings.front())
                text += list;
            else if (isNew)
                text += fmt::format(".PP\n{}:\n{}", roff(heading), list);
            else
                text += fmt::format(".PP\n{}: as for \\fB{}\\fR.\n", roff(heading), first->second);
        }
        return text;
    }

    static std::string titleOf(const CommandHelp& command) {
        return command.name.empty() ? "spanfire" : "spanfire " + command.name;
    }

private:
    std::map<std::string, std::string> firstUsers_; ///< By the text of the list.
};

} // namespace

std::string manPage(std::span<const CommandHelp> commands) {
    auto page =
        fmt::format(".TH SPANFIRE 1 {} Spanfire\n{}.SH COMMANDS\n", dateOfPage(), kManIntroduction);
    OptionGroups groups;
    for (const auto& command : commands)
        page += fmt::format(".SS {}\n{}\n.PP\n{}\n{}", OptionGroups::titleOf(command),
                            synopsis(command), roff(command.summary), groups.describe(command));
    return page.append(kManEnding);
}

} // namespace spanfire::reference
