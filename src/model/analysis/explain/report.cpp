#include "model/analysis/explain/report.h"

#include "model/base/markdown.h"
#include "model/base/text.h"

#include <algorithm>

namespace spanfire::analysis {
namespace {

/// Escapes control characters so that a terminal does not act on them, but the shell still passes
/// them to the command.
std::string printableShellWord(std::string_view text) {
    if (printable(text) == text)
        return shellWord(text);
    std::string word = "$'";
    for (const unsigned char byte : text) {
        if (byte < 0x20 || byte >= 0x7F || byte == '\\' || byte == '\'')
            word += fmt::format("\\{:03o}", byte);
        else
            word += static_cast<char>(byte);
    }
    return word + "'";
}

std::string sectionOn(const Finding& finding, std::span<const std::string> sources) {
    auto text = "\n" + escapeMarkdown(finding.text) + "\n";
    if (!finding.symptoms.empty())
        text += "\nSymptoms:\n\n";
    for (const auto& symptom : finding.symptoms)
        text += fmt::format("- {}\n", escapeMarkdown(symptom.text));
    if (!finding.path.empty())
        text += "\nCall path:\n" + codeBlock({printable(describePath(finding.path, 12))});
    if (!finding.traces.empty()) {
        text += "\nExample traces:\n\n";
        for (const auto trace : finding.traces)
            text += fmt::format("- `{}`\n", toHex(trace));
    }
    for (const auto& [words, code] : finding.advice)
        text += "\n" + escapeMarkdown(words) + "\n" + (code.empty() ? "" : codeBlock({code}));
    return text + "\nEvidence:\n" + codeBlock(commandsFor(finding, sources), "sh");
}

} // namespace

std::string commandLine(std::string_view command, std::span<const std::string> sources,
                        const std::vector<std::string>& arguments) {
    auto line = fmt::format("spanfire{}{}", command.empty() ? "" : " ", command);
    for (const auto& word : sources)
        line += " " + printableShellWord(word);
    for (const auto& word : arguments)
        line += " " + printableShellWord(word);
    return line;
}

std::string diffCommand(std::span<const std::string> sources, const Sides& sides,
                        const DiffOptions& options) {
    auto arguments = diffArguments(sides);
    if (!options.within.empty())
        arguments.insert(arguments.end(), {"--within", options.within});
    return commandLine("diff", sources, arguments);
}

std::vector<std::string> commandsFor(const Finding& finding, std::span<const std::string> sources) {
    std::vector<std::string> commands;
    if (finding.sides)
        commands.push_back(diffCommand(sources, *finding.sides, {}));
    const bool inSamples =
        !finding.function.empty() || finding.gap == "unlinked" || finding.gap == "unattributed";
    commands.push_back(
        commandLine(inSamples ? "top" : "spans", sources, query::toArguments(finding.selection)));
    return commands;
}

std::string describePath(std::span<const std::string> path, std::size_t mostFrames) {
    std::string text = path.size() > mostFrames ? "…" : "";
    for (const auto& frame : path.last(std::min(path.size(), mostFrames)))
        text += (text.empty() ? "" : " > ") + frame;
    return text;
}

std::string markdownReport(std::span<const Finding> findings, std::span<const std::string> sources,
                           const query::Selection& selection, std::optional<std::int64_t> sinceNs) {
    std::string text = "# Spanfire findings\n";
    if (findings.empty())
        text += fmt::format("\n{}\n", kNothingStandsOut);
    for (std::size_t at = 0; at < findings.size(); ++at)
        text += fmt::format("\n## {}. {}\n{}", at + 1, escapeMarkdown(findings[at].title),
                            sectionOn(findings[at], sources));
    auto arguments = query::toArguments(selection);
    if (sinceNs)
        arguments.insert(arguments.end(), {"--since", formatTime(*sinceNs)});
    arguments.emplace_back("--markdown");
    return text + "\n## This report\n" +
           codeBlock({commandLine("explain", sources, arguments)}, "sh");
}

} // namespace spanfire::analysis
