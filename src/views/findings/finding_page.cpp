#include "views/findings/finding_page.h"

#include "model/analysis/explain/report.h"
#include "views/widgets/labels.h"

#include <QVariant>

namespace spanfire::views {

DetailsPage findingPage(AppState& state, const analysis::Finding& finding) {
    using Style = DetailsRow::Style;
    DetailsSection words{.rows = {{.value = qs(finding.text), .style = Style::Paragraph}}};
    DetailsSection path{"Call path"};
    if (!finding.path.empty())
        path.rows.push_back(
            {.value = qs(analysis::describePath(finding.path)),
             .style = Style::Paragraph,
             .open = [&state, frame = FrameRef{finding.functionLabel, finding.path}] {
                 state.selectFrame(frame);
                 state.raise(ViewId::Spans);
             }});
    DetailsSection traces{"Example traces"};
    for (const auto trace : finding.traces)
        traces.rows.push_back({.key = "trace", .value = qs(toHex(trace)), .open = [&state, trace] {
                                   state.select({.type = state.selection().type, .trace = trace});
                                   state.raise(ViewId::Timeline);
                               }});
    DetailsSection commands{"On the command line"};
    for (const auto& command : commandsFor(finding, commandSources(state)))
        commands.rows.push_back({.value = qs(command), .style = Style::Code});
    return {
        .title = qs(finding.title),
        .sections = {
            words, path, traces, {"How to close the gap", adviceRows(finding.advice)}, commands}};
}

std::vector<std::string> commandSources(const AppState& state) {
    return state.sources().empty() ? std::vector<std::string>{"resources/demo"} : state.sources();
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
