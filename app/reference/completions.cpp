#include "reference/completions.h"

#include "model/base/text.h"

#include <fmt/format.h>

namespace spanfire::reference {
namespace {

constexpr std::string_view kBashScript = R"sh(_spanfire() {{
    local word=$2 before=$3 commands='' options='' take_text='' at
    if ((COMP_CWORD == 1)); then commands='{commands}'; fi
    for ((at = 2; at < COMP_CWORD; at++)); do
        if [[ ${{COMP_WORDS[at]}} == -- ]]; then
            if declare -F _command_offset >/dev/null; then _command_offset $((at + 1)); fi
            return
        fi
    done
    case ${{COMP_WORDS[1]}} in
{cases}    esac
    if [[ " $take_text " == *" $before "* ]]; then
        compopt +o default 2>/dev/null
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
    elif [[ -n $commands ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word" && compgen -f -- "$word")
    fi
}}
complete -o default -F _spanfire spanfire
)sh";

constexpr std::string_view kZshScript = R"sh(#compdef spanfire
local command dashes=${{words[(i)--]}} status_so_far=1
local -a described=(
{commands})
if ((CURRENT == 2)); then
    _describe command described && status_so_far=0
elif ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
    return
elif ((${{described[(I)${{(b)words[2]}}:*]}})); then
    command=$words[2]
    shift words
    ((CURRENT--))
fi
case $command in
{cases}esac || return status_so_far
)sh";

constexpr std::string_view kFishScript = R"sh(function __spanfire_in --argument-names wanted
    set -l words (commandline -opc)
    set -l named ''
    contains -- -- $words; and return 1
    contains -- "$words[2]" {commands}; and set named $words[2]
    test "$named" = "$wanted"
end
function __spanfire_program
    set -l words (commandline -opc)
    __fish_complete_subcommand --fcs-skip=(contains -i -- -- $words)
end
complete -c spanfire -n 'contains -- -- (commandline -opc)' -xa '(__spanfire_program)'
{lines})sh";

std::string commandNames(std::span<const CommandHelp> commands) {
    std::string names;
    for (const auto& command : commands.subspan(1))
        names += (names.empty() ? "" : " ") + command.name;
    return names;
}

/// The branches of a `case`, where the command without a name takes whatever is left.
std::string branches(std::span<const CommandHelp> commands,
                     std::string (*body)(const CommandHelp&)) {
    std::string text;
    for (const auto& command : commands.subspan(1))
        text += fmt::format("    {})\n{}        ;;\n", command.name, body(command));
    return text + fmt::format("    *)\n{}        ;;\n", body(commands.front()));
}

std::string escaped(std::string_view text, std::string_view special) {
    std::string result;
    for (const char each : text)
        result.append(special.find(each) == special.npos ? "" : "\\").push_back(each);
    return result;
}

std::string bashBranch(const CommandHelp& command) {
    std::vector<std::string_view> all;
    std::vector<std::string_view> takeText;
    for (const auto& option : command.options)
        for (const auto& name : option.names) {
            all.emplace_back(name);
            if (!option.valueName.empty() && !option.takesPath())
                takeText.emplace_back(name);
        }
    return fmt::format("        options='{}'\n        take_text='{}'\n", fmt::join(all, " "),
                       fmt::join(takeText, " "));
}

std::string zshBranch(const CommandHelp& command) {
    std::string call = "        _arguments";
    for (const auto& option : command.options)
        for (const auto& name : option.names) {
            auto spec = fmt::format("*{}[{}]", name, escaped(option.text, "\\[]:"));
            if (!option.valueName.empty())
                spec += fmt::format(":{}:{}", escaped(option.valueName, "\\:"),
                                    option.takesPath() ? "_files" : " ");
            call += " \\\n            " + shellWord(spec);
        }
    return call + (command.positionals.empty() ? "\n" : " \\\n            '*:file:_files'\n");
}

std::string fishWord(std::string_view text) {
    return fmt::format("'{}'", escaped(text, "\\'"));
}

std::string fishLines(const CommandHelp& command) {
    std::string lines;
    if (!command.name.empty())
        lines = fmt::format("complete -c spanfire -n __fish_is_first_arg -a {} -d {}\n",
                            command.name, fishWord(command.summary));
    for (const auto& option : command.options) {
        lines += fmt::format("complete -c spanfire -n '__spanfire_in {}'", command.name);
        for (const auto& name : option.names)
            lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        if (!option.valueName.empty())
            lines += option.takesPath() ? " -r" : " -x";
        lines += fmt::format(" -d {}\n", fishWord(option.text));
    }
    return lines;
}

} // namespace

std::string bashCompletion(std::span<const CommandHelp> commands) {
    return fmt::format(kBashScript, fmt::arg("commands", commandNames(commands)),
                       fmt::arg("cases", branches(commands, bashBranch)));
}

std::string zshCompletion(std::span<const CommandHelp> commands) {
    std::string described;
    for (const auto& command : commands.subspan(1))
        described += fmt::format("    {}\n", shellWord(command.name + ":" + command.summary));
    return fmt::format(kZshScript, fmt::arg("commands", described),
                       fmt::arg("cases", branches(commands, zshBranch)));
}

std::string fishCompletion(std::span<const CommandHelp> commands) {
    std::string lines;
    for (const auto& command : commands)
        lines += fishLines(command);
    return fmt::format(kFishScript, fmt::arg("commands", commandNames(commands)),
                       fmt::arg("lines", lines));
}

} // namespace spanfire::reference
