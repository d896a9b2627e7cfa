#pragma once

#include "model/answers/saved/saved_view.h"
#include "views/state/app_state.h"

namespace spanfire::views {

/// One removable part of what is selected.
struct Chip {
    QString kind; ///< "span", "focus"; empty for a matcher, which names its own key.
    QString text;
    bool hasScopes = false; ///< It stands for the current span, which has the four scopes.
    std::function<void(AppState&)> remove;
};

/// From the widest part to the narrowest.
std::vector<Chip> chipsOf(const AppState& state);
std::vector<Chip> chipsOf(const query::Dataset& data, const answers::SavedView& view);

QString nameOf(query::Scope scope);
ActionId actionIdOf(query::Scope scope);

} // namespace spanfire::views
