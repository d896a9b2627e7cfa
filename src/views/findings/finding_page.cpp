#include "views/findings/finding_page.h"

#include "model/analysis/explain/report.h"
#include "views/findings/finding_card.h"
#include "views/widgets/labels.h"

#include <QVariant>

namespace spanfire::views {
namespace {

/// A click lists the operation's spans over all of the time, so that the strip shows the change.
DetailsRow symptomRow(AppState& state, const analysis::Symptom& symptom) {
    DetailsRow row{.value = qs(symptom.text), .style = DetailsRow::Style::Paragraph};
    if (!symptom.service.empty())
        row.open = [&state, symptom] {
            state.compare(std::nullopt, {.operation = symptom.operation,
                                         .where = {{"service.name", {}, symptom.service}}});
            state.raise(ViewId::Spans);
        };
    return row;
}

} // namespace

DetailsPage findingPage(AppState& state, const analysis::Finding& finding) {
    using Style = DetailsRow::Style;
    DetailsSection words{"In full", {{.value = qs(finding.text), .style = Style::Paragraph}}};
    DetailsSection path{"Call path"};
    if (!finding.path.empty())
        path.rows.push_back(
            {.value = qs(analysis::describePath(finding.path)),
             .style = Style::Paragraph,
             .open = [&state, frame = FrameRef{finding.functionLabel, finding.path}] {
                 state.selectFrame(frame);
                 state.raise(ViewId::Spans);
             }});
    DetailsSection symptoms{"Symptoms"};
    for (const auto& symptom : finding.symptoms)
        symptoms.rows.push_back(symptomRow(state, symptom));
    DetailsSection traces{"Example traces"};
    for (const auto trace : finding.traces)
        traces.rows.push_back(
            {.key = "trace", .value = traceIdText(trace), .open = [&state, trace] {
                 state.select({.type = state.selection().type, .trace = trace});
                 state.raise(ViewId::Timeline);
             }});
    DetailsSection commands{"On the command line"};
    for (const auto& command : commandsFor(finding, commandSources(state)))
        commands.rows.push_back({.value = qs(command), .style = Style::Code});
    // The card has the text already, so what can be clicked or copied comes first.
    return {.title = headlineOf(finding),
            .sections = {traces,
                         path,
                         symptoms,
                         {"How to close the gap", adviceRows(finding.advice)},
                         commands,
                         words}};
}

std::vector<std::string> commandSources(const AppState& state) {
    if (state.demo())
        return {"resources/" + std::string(state.demo()->folder)};
    return state.sources();
}

std::vector<DetailsRow> adviceRows(const std::vector<analysis::Advice>& advice) {
    std::vector<DetailsRow> rows;
    for (const auto& [text, code] : advice) {
        rows.push_back({.value = qs(text), .style = DetailsRow::Style::Paragraph});
        if (!code.empty())
            rows.push_back({.value = qs(code), .style = DetailsRow::Style::Code});
    }
    return rows;
}

std::string adviceEndpoint(const AppState& state) {
    const auto& url = state.receiverUrl();
    return url.empty() ? std::string(analysis::kDefaultEndpoint) : url;
}

} // namespace spanfire::views
