#include "model/answers/explain.h"

#include "model/analysis/explain/report.h"

#include <set>
#include <sstream>

namespace spanfire::answers {
namespace {

using analysis::Finding;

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

void addWrapped(std::vector<std::string>& lines, std::string_view text) {
    constexpr std::size_t kWidth = 92;
    while (!text.empty()) {
        auto end = text.size() <= kWidth ? text.size() : text.rfind(' ', kWidth);
        if (end == text.npos)
            end = std::min(text.find(' '), text.size());
        lines.push_back(fmt::format("   {}", text.substr(0, end)));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

/// Advice that was given in full for another service is not repeated.
void addAdvice(std::vector<std::string>& lines, const Finding& finding,
               std::set<std::string>& given) {
    for (const auto& [text, code] : finding.advice) {
        if (!given.insert(text + code).second)
            continue;
        addWrapped(lines, text);
        std::istringstream codeLines(code);
        for (std::string line; std::getline(codeLines, line);)
            lines.push_back("       " + line);
    }
}

} // namespace

Parameters parametersOf(ExplainQuestion& question) {
    return {textParameter(
        "--endpoint", "URL", question.endpoint,
        fmt::format("The receiver's OTLP/HTTP address, for the advice on blind spots (default {})",
                    question.endpoint))};
}

Result<ExplainAnswer> ask(const query::Dataset& data, const ExplainQuestion& question,
                          const Context& context) {
    auto findings =
        analysis::explain(data, question.selection, {.endpoint = question.endpoint}, context.stop);
    SPANFIRE_TRY(findings);
    return ExplainAnswer{{}, std::move(findings->findings), context.sources, question.selection};
}

void writeJson(JsonWriter& json, const ExplainAnswer& answer) {
    json.key("findings").beginArray();
    for (const auto& finding : answer.findings)
        writeFinding(json, finding);
    json.endArray();
}

Page pageOf(const ExplainAnswer& answer) {
    if (answer.findings.empty())
        return {Paragraph{{std::string(analysis::kNothingStandsOut)}}};
    Page page;
    std::set<std::string> given;
    for (const auto& finding : answer.findings) {
        std::vector lines{fmt::format("{}. {}", page.size() + 1, finding.title)};
        addWrapped(lines, finding.text);
        if (!finding.path.empty())
            lines.push_back("   Call path: " + analysis::describePath(finding.path));
        for (const auto trace : finding.traces)
            lines.push_back("   Example trace: " + toHex(trace));
        addAdvice(lines, finding, given);
        for (const auto& command : commandsFor(finding, answer.sources))
            lines.push_back("   $ " + command);
        page.emplace_back(Preformatted{std::move(lines)});
    }
    return page;
}

std::string toMarkdown(const ExplainAnswer& answer) {
    return markdownReport(answer.findings, answer.sources, answer.selection);
}

} // namespace spanfire::answers
