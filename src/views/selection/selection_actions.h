#pragma once

#include "views/state/app_state.h"

namespace spanfire::views {

/// History, the span's scopes, Esc, Clear and Copy as command.
void addSelectionActions(AppState& state);

/// The shell command that prints the functions of the current selection.
QString commandLineOf(const AppState& state);

} // namespace spanfire::views
