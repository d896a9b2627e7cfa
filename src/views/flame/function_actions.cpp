#include "views/flame/function_actions.h"

#include "model/analysis/span_profile.h"
#include "model/layout/shaped_flame.h"
#include "views/widgets/labels.h"

#include <QMenu>
#include <QToolButton>

#include <algorithm>
#include <ranges>

namespace spanfire::views {
namespace {

using StackFilter = std::vector<std::string> query::Selection::*;

void filterBySelectedFunction(AppState& state, StackFilter filter) {
    if (state.frame().name.empty())
        return state.tell("Select a function first");
    auto selection = state.selection();
    auto& patterns = selection.*filter;
    const auto pattern = query::exactPattern(state.frame().name);
    if (std::erase(patterns, pattern) == 0)
        patterns.push_back(pattern);
    state.select(std::move(selection));
    if (filter != &query::Selection::focus)
        state.selectFrame({});
}

std::vector<std::string> heaviestStackOf(const query::Dataset& data,
                                         const query::Selection& selection,
                                         const std::string& name) {
    const auto samples = data.sharedSamples().select(selection, /*keepSamples=*/false,
                                                     /*foldRecursion=*/false, {});
    const auto function = data.frames().find(name);
    return samples && function ? layout::heaviestPathTo((*samples)->tree, data.frames(), *function)
                               : std::vector<std::string>();
}

void copyHeaviestStack(AppState& state, QWidget* scope) {
    const auto find = [data = state.data(), selection = state.selection(),
                       name = state.frame().name] {
        if (!analysis::needsSpanProfile(*data))
            return heaviestStackOf(*data, selection, name);
        const auto spans = analysis::spanProfile(*data, selection);
        return spans ? heaviestStackOf(*spans->data, spans->selection, name)
                     : std::vector<std::string>();
    };
    state.workers().run(scope, find, [&state](const std::vector<std::string>& path) {
        if (path.empty())
            return state.tell("None of the selected samples is in this function");
        copyStack(state, path);
        state.tell("Copied the function's costliest stack");
    });
}

} // namespace

void copyStack(AppState& state, const std::vector<std::string>& outermostFirst) {
    QString text;
    for (const auto& name : std::views::reverse(outermostFirst))
        text += qs(name) + '\n';
    state.copy(text);
}

void addFunctionActions(AppState& state, QWidget* scope, SelectedStack stack) {
    const auto add = [&](ActionId id, const QString& text, const QString& key, StackFilter filter) {
        state.actions().add({.id = id,
                             .menu = "Flame graph",
                             .group = 2,
                             .text = text,
                             .keys = {key},
                             .scope = scope},
                            [&state, filter] { filterBySelectedFunction(state, filter); });
    };
    add(ActionId::FunctionFocus, "Keep only stacks with this function", "Shift+F",
        &query::Selection::focus);
    add(ActionId::FunctionIgnore, "Drop stacks with this function", "Del",
        &query::Selection::ignore);
    add(ActionId::FunctionHide, "Hide this function", "M", &query::Selection::hide);
    state.actions().add({.id = ActionId::FunctionCopyStack,
                         .menu = "Edit",
                         .text = "Copy stack",
                         .keys = {"Ctrl+Alt+C"},
                         .scope = scope},
                        [&state, scope, stack = std::move(stack)] {
                            if (state.frame().name.empty())
                                return state.tell("Select a function first");
                            const auto path = stack ? stack() : state.frame().path;
                            path.empty() ? copyHeaviestStack(state, scope) : copyStack(state, path);
                        });
}

QWidget* hideLibrariesButton(AppState& state) {
    auto* action = state.actions().find(ActionId::FlameHideLibraries);
    auto* button = toolButton(action, "Hide libraries");
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
    return button;
}

QMenu* showFunctionMenu(AppState& state, QWidget* scope, QPoint globalPosition) {
    auto* menu = new QMenu(scope);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto add = [&](std::initializer_list<ActionId> ids) {
        for (const auto id : ids)
            if (auto* action = state.actions().find(id); scope->actions().contains(action))
                menu->addAction(action);
        menu->addSeparator();
    };
    if (!state.frame().name.empty()) {
        add({ActionId::FunctionFocus, ActionId::FunctionIgnore, ActionId::FunctionHide});
        menu->addAction("Callers and callees", scope, [&state] {
            state.raise(ViewId::Flame);
            state.actions().trigger(ActionId::FlameSandwich);
        });
        const auto& data = *state.data();
        if (data.profileCount() > 0)
            menu->addAction("Source", scope, [&state] { state.raise(ViewId::Source); });
        if (data.profileCount() > 0 && data.spans().size() > 0)
            menu->addAction("Spans that ran it", scope, [&state] { state.raise(ViewId::Spans); });
        add({ActionId::EditCopy, ActionId::FunctionCopyStack});
        add({ActionId::ZoomFit});
    }
    add({ActionId::ZoomAll});
    menu->popup(globalPosition);
    return menu;
}

} // namespace spanfire::views
