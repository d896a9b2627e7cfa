#include "views/flame/function_actions.h"

#include <QMenu>

#include <algorithm>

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

} // namespace

void addFunctionActions(AppState& state, QWidget* scope) {
    const auto add = [&](ActionId id, const QString& text, const QString& key, StackFilter filter) {
        state.actions().add({.id = id,
                             .menu = "Flame graph",
                             .group = 2,
                             .text = text,
                             .keys = {key},
                             .scope = scope},
                            [&state, filter] { filterBySelectedFunction(state, filter); });
    };
    add(ActionId::FunctionFocus, "Focus on function", "Shift+F", &query::Selection::focus);
    add(ActionId::FunctionIgnore, "Ignore its stacks", "Del", &query::Selection::ignore);
    add(ActionId::FunctionHide, "Hide function", "M", &query::Selection::hide);
}

void showFunctionMenu(AppState& state, QWidget* scope, QPoint globalPosition) {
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
        if (state.data()->spans().size() > 0)
            menu->addAction("Spans that ran it", scope, [&state] { state.raise(ViewId::Spans); });
        add({ActionId::EditCopy});
        add({ActionId::ZoomFit});
    }
    add({ActionId::ZoomAll});
    menu->popup(globalPosition);
}

} // namespace spanfire::views
