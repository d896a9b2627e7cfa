#pragma once

#include "views/state/app_state.h"

class QMainWindow;

namespace spanfire::gui {

/// Makes the menu bar and the toolbar from the actions that have been added.
void buildMenus(QMainWindow& window, views::AppState& state);

/// In the order of the menus.
std::vector<const views::Actions::Entry*> entriesByMenu(const views::Actions& actions);

} // namespace spanfire::gui
