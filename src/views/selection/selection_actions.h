#pragma once

#include "views/state/app_state.h"

namespace spanfire::views {

/// History, the span's scopes, Esc, Clear and Copy as command.
void addSelectionActions(AppState& state);

/// The shell command that opens a window on the same view.
QString commandLineOf(AppState& state);

} // namespace spanfire::views
