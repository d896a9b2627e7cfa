#include "views/selection/selection_actions.h"

#include "model/analysis/explain/report.h"
#include "views/findings/finding_page.h"
#include "views/notes/whole_view.h"
#include "views/selection/chips.h"
#include "views/state/query_runner.h"
#include "views/widgets/labels.h"
#include "views/widgets/zoom_area.h"

#include <QApplication>

namespace spanfire::views {
namespace {

using query::Scope;

/// Choosing the scope that is already on goes back to the span with its descendants.
void toggleScope(AppState& state, Scope scope) {
    const auto& data = *state.data();
    auto selection = state.selection();
    const auto current = query::scopeOf(data, selection, state.currentSpan());
    if (!current && scope == Scope::Own && selection.picksSpans()) {
        selection.own = !selection.own;
        return state.select(std::move(selection));
    }
    if (!current)
        return state.tell("Select a span first");
    if (current == Scope::Operation)
        selection.operation.clear();
    state.select(query::withScope(data, std::move(selection), state.currentSpan(),
                                  current == scope ? Scope::WithDescendants : scope));
}

/// The one with the focus, else any on screen.
ZoomArea* zoomedArea() {
    ZoomArea* found = nullptr;
    const auto* window = QApplication::activeWindow();
    for (auto* area : window ? window->findChildren<ZoomArea*>() : QList<ZoomArea*>())
        if (area->isZoomed() && area->isVisible() && isOnScreen(area) &&
            (!found || area->hasFocus()))
            found = area;
    return found;
}

void stepOut(AppState& state) {
    if (!state.search().isEmpty())
        state.setSearch({});
    else if (auto* area = zoomedArea())
        area->zoomOut();
    else if (const auto chips = chipsOf(state); !chips.empty())
        chips.back().remove(state);
}

QString topCommand(const AppState& state) {
    return qs(analysis::commandLine("top", commandSources(state), toArguments(state.selection())));
}

void clearSelection(AppState& state) {
    state.compare(std::nullopt, {.type = state.selection().type});
    state.selectFrame({});
}

} // namespace

void addSelectionActions(AppState& state) {
    const auto add = [&](ActionSpec spec, std::function<void()> handler) {
        spec.menu = spec.menu.isEmpty() ? "Go" : spec.menu;
        return state.actions().add(spec, std::move(handler));
    };
    auto* back =
        add({.id = ActionId::GoBack, .text = "Back", .keys = {"Alt+Left"}, .icon = Icon::Back},
            [&state] { state.goBack(); });
    auto* forward = add({.id = ActionId::GoForward,
                         .text = "Forward",
                         .keys = {"Alt+Right"},
                         .icon = Icon::Forward},
                        [&state] { state.goForward(); });
    const auto enable = [=, &state] {
        back->setEnabled(state.canGoBack());
        forward->setEnabled(state.canGoForward());
    };
    QObject::connect(&state, &AppState::historyChanged, back, enable);
    enable();

    const QStringList keys[] = {{}, {"O"}, {"T"}, {"P"}};
    for (const auto scope : query::kScopes)
        add({.id = actionIdOf(scope),
             .group = 1,
             .text = nameOf(scope),
             .keys = keys[static_cast<int>(scope)]},
            [&state, scope] { toggleScope(state, scope); });
    add({.group = 2, .text = "Previous span", .keys = {","}},
        [&state] { emit state.spanStepped(-1); });
    add({.group = 2, .text = "Next span", .keys = {"."}}, [&state] { emit state.spanStepped(1); });
    add({.group = 3, .text = "Clear search, zoom or last chip", .keys = {"Esc"}},
        [&state] { stepOut(state); });
    add({.id = ActionId::GoClear, .group = 3, .text = "Clear selection", .keys = {"Shift+Esc"}},
        [&state] { clearSelection(state); });
    add({.id = ActionId::EditCopyCommand,
         .menu = "Edit",
         .text = "Copy as command",
         .keys = {"Ctrl+Shift+C"}},
        [&state] { state.copy(commandLineOf(state)); });
    add({.menu = "Edit", .text = "Copy as top command"},
        [&state] { state.copy(topCommand(state)); });
}

QString commandLineOf(AppState& state) {
    return qs(commandShowing(state, currentView(state)));
}

} // namespace spanfire::views
