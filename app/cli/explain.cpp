#include "cli/source_options.h"
#include "cli/table.h"
#include "model/analysis/report.h"

#include <cstdio>
#include <set>
#include <sstream>

namespace spanfire::cli {
namespace {

using analysis::Finding;

struct ExplainArguments : SourceOptions {
    bool markdown = false;
    std::string endpoint{analysis::kDefaultEndpoint};
};

void writeFinding(JsonWriter& json, const Finding& finding) {
    json.beginObject().field("kind", nameOf(finding.kind)).field("title", finding.title);
    json.field("text", finding.text).fieldOrNull("service", finding.service);
    json.fieldOrNull("operation", finding.operation).fieldOrNull("function", finding.function);
    json.field("path", finding.path).fieldOrNull("attribute", finding.attribute);
    json.fieldOrNull("callee", finding.callee).fieldOrNull("gap", finding.gap);
    json.field("cost_ns", finding.costNs);
    json.field("selection", query::toArguments(finding.selection));
    json.field("diff", finding.sides ? std::optional(diffArguments(*finding.sides)) : std::nullopt);
    json.key("traces").beginArray();
    for (const auto trace : finding.traces)
        json.value(toHex(trace));
    json.endArray().key("advice").beginArray();
    for (const auto& [text, code] : finding.advice)
        json.beginObject().field("text", text).fieldOrNull("code", code).endObject();
    json.endArray().endObject();
}

void printParagraph(std::string_view text) {
    constexpr std::size_t kWidth = 92;
    while (!text.empty()) {
        auto end = text.size() <= kWidth ? text.size() : text.rfind(' ', kWidth);
        if (end == text.npos)
            end = std::min(text.find(' '), text.size());
        printLine(fmt::format("   {}", text.substr(0, end)));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

/// Advice that was given in full for another service is not repeated.
void printAdvice(const Finding& finding, std::set<std::string>& given) {
    for (const auto& [text, code] : finding.advice) {
        if (!given.insert(text + code).second)
            continue;
        printParagraph(text);
        std::istringstream lines(code);
        for (std::string line; std::getline(lines, line);)
            printLine("       " + line);
    }
}

void printFindings(const std::vector<Finding>& findings, const std::vector<std::string>& sources) {
    if (findings.empty())
        printLine(analysis::kNothingStandsOut);
    std::set<std::string> given;
    for (std::size_t at = 0; at < findings.size(); ++at) {
        const auto& finding = findings[at];
        if (at > 0)
            printLine();
        printLine(fmt::format("{}. {}", at + 1, finding.title));
        printParagraph(finding.text);
        if (!finding.path.empty())
            printLine("   Call path: " + analysis::describePath(finding.path));
        for (const auto trace : finding.traces)
            printLine("   Example trace: " + toHex(trace));
        printAdvice(finding, given);
        for (const auto& command : commandsFor(finding, sources))
            printLine("   $ " + command);
    }
}

Result<int> answerExplain(const query::Dataset& data, const ExplainArguments& arguments) {
    const auto findings = analysis::explain(data, arguments.selection, arguments.endpoint);
    SPANFIRE_TRY(findings);
    if (arguments.json) {
        JsonWriter json;
        json.beginObject().key("findings").beginArray();
        for (const auto& finding : *findings)
            writeFinding(json, finding);
        printJson(json.endArray().endObject());
    } else if (arguments.markdown) {
        const auto text = markdownReport(*findings, arguments.sources, arguments.selection);
        std::fwrite(text.data(), 1, text.size(), stdout);
    } else {
        printFindings(*findings, arguments.sources);
    }
    return kDone;
}

Run defineExplain(Flags& flags) {
    const auto arguments = std::make_shared<ExplainArguments>();
    arguments->declare(flags);
    flags.flag("--markdown", arguments->markdown, "Print a report in Markdown");
    flags.text("--endpoint", "URL", arguments->endpoint,
               "The receiver's OTLP/HTTP address, for the advice on blind spots");
    addSelectionFlags(flags, arguments->selection);
    return [arguments] {
        return arguments->answer(
            [&](const query::Dataset& data) { return answerExplain(data, *arguments); });
    };
}

const Command kExplain(90, "explain", "Say what regressed, what is slow and what is unobserved",
                       defineExplain);

} // namespace
} // namespace spanfire::cli
