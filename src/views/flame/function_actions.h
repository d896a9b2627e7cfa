#pragma once

#include "views/state/app_state.h"

namespace spanfire::views {

/// Focus, ignore and hide the selected function, while the keyboard is in this widget.
void addFunctionActions(AppState& state, QWidget* scope);

/// The context menu of the selected function.
void showFunctionMenu(AppState& state, QWidget* scope, QPoint globalPosition);

} // namespace spanfire::views
