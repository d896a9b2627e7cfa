#include "views/notes/whole_view.h"

#include "model/base/markdown.h"
#include "views/notes/notebook.h"
#include "views/selection/chips.h"
#include "views/widgets/labels.h"

namespace spanfire::views {
namespace {

bool showsSandwich(AppState& state) {
    const auto* action = state.actions().find(ActionId::FlameSandwich);
    return action && action->isChecked();
}

std::string sectionOnNote(const AppState& state, const store::Note& note) {
    auto text = fmt::format("\n### {}\n\n", formatTime(note.writtenNs / kSecondNs * kSecondNs));
    // Two spaces keep a line break, and the indent is dropped since it would start a code block.
    for (const auto& line : qs(note.text).split('\n'))
        text += escapeMarkdown(line.trimmed().toStdString()) + (line.isEmpty() ? "\n" : "  \n");
    if (const auto view = answers::viewFromArguments(note.view))
        text += "\nView: " + escapeMarkdown(describeView(*state.data(), *view).toStdString()) +
                "\n" + codeBlock({commandShowing(state, *view)}, "sh");
    return text;
}

} // namespace

answers::SavedView currentView(AppState& state) {
    return {.selection = state.selection(),
            .comparison = state.comparison(),
            .frame = state.frame().name,
            .callPath = state.frame().path,
            .search = state.search().toStdString(),
            .tabs = state.tabs(),
            .shape = state.flameShape(),
            .isSandwich = showsSandwich(state),
            .breakdownKey = state.breakdownKey()};
}

void showView(AppState& state, const answers::SavedView& view) {
    state.compare(view.comparison, view.selection);
    state.selectFrame({view.frame, view.callPath});
    state.setSearch(qs(view.search));
    state.setFlameShape(view.shape);
    state.setBreakdownKey(view.breakdownKey);
    if (view.isSandwich || showsSandwich(state))
        state.actions().trigger(view.isSandwich ? ActionId::FlameSandwich
                                                : ActionId::FlameHeaviest);
    emit state.tabsRequested(view.tabs);
}

std::string commandShowing(const AppState& state, const answers::SavedView& view) {
    const bool needsName = state.demo() && state.demo() != ingest::kDemos;
    return answers::windowCommand(state.sources(), view, needsName ? state.demo()->name : "");
}

QString describeView(const query::Dataset& data, const answers::SavedView& view) {
    QStringList parts;
    if (!view.selection.type.empty())
        parts.append(qs(view.selection.type));
    for (const auto& chip : chipsOf(data, view))
        parts.append(chip.kind.isEmpty() ? chip.text : chip.kind + " " + chip.text);
    if (!view.search.empty())
        parts.append("search " + qs(view.search));
    return parts.isEmpty() ? "all data" : parts.join(" · ");
}

QString notesReport(const AppState& state) {
    std::string text;
    for (const auto& note : state.notebook().notes())
        text += sectionOnNote(state, note);
    return text.empty() ? QString() : qs("\n## Notes\n" + text);
}

} // namespace spanfire::views
