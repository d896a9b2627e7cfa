#pragma once

#include "views/state/actions.h"

namespace spanfire::gui {

/// Every action, found by typing words of its name or its menu's.
void showCommandPalette(QWidget& window, const views::Actions& actions);

/// Every key, and what the mouse does.
void showKeyList(QWidget& window, const views::Actions& actions);

} // namespace spanfire::gui
