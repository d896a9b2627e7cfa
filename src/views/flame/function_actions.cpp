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
    const auto add = [&](const QString& id, const QString& text, const QString& key,
                         StackFilter filter) {
        state.actions().add({.id = id,
                             .menu = "Flame graph",
                             .group = 2,
                             .text = text,
                             .keys = {key},
                             .scope = scope},
                            [&state, filter] { filterBySelectedFunction(state, filter); });
    };
    add("function.focus", "Focus on function", "Shift+F", &query::Selection::focus);
    add("function.ignore", "Ignore its stacks", "Del", &query::Selection::ignore);
    add("function.hide", "Hide function", "M", &query::Selection::hide);
}

void showFunctionMenu(AppState& state, QWidget* scope, QPoint globalPosition) {
    auto* menu = new QMenu(scope);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto add = [&](std::initializer_list<const char*> ids) {
        for (const auto* id : ids)
            if (auto* action = state.actions().find(id); scope->actions().contains(action))
                menu->addAction(action);
        menu->addSeparator();
    };
    if (!state.frame().name.empty()) {
        add({"function.focus", "function.ignore", "function.hide"});
        menu->addAction("Callers and callees", scope, [&state] {
            state.raise("flame");
            state.actions().trigger("flame.sandwich");
        });
        if (state.data()->spans().size() > 0)
            menu->addAction("Spans that ran it", scope, [&state] { state.raise("spans"); });
        add({"edit.copy"});
        add({"zoom.fit"});
    }
    add({"zoom.all"});
    menu->popup(globalPosition);
}

} // namespace spanfire::views
