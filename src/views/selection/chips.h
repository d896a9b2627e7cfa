#pragma once

#include "views/state/app_state.h"

namespace spanfire::views {

/// One removable part of what is selected.
struct Chip {
    QString kind; ///< "span", "focus"; empty for a matcher, which names its own key.
    QString text;
    bool hasScopes = false; ///< It stands for the current span, which has the four scopes.
    std::function<void()> remove;
};

/// From the widest part to the narrowest.
std::vector<Chip> chipsOf(AppState& state);

QString nameOf(query::Scope scope);
ActionId actionIdOf(query::Scope scope);

} // namespace spanfire::views
