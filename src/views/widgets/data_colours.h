#pragma once

#include "views/state/app_state.h"

namespace spanfire::views {

/// From now on, the theme colours services and packages by the palette of the state's data.
void followDataWithColours(AppState& state, QObject* owner);

} // namespace spanfire::views
