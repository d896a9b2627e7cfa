#pragma once

#include "gui/dock_table.h"

#include <map>
#include <set>
#include <vector>

class QDockWidget;
class QMainWindow;

/// Where the docks are, and how large, until the user moves one.
namespace spanfire::gui {

/// In the order of their tabs. Each place has at least one.
using DocksByPlace = std::map<Place, std::vector<QDockWidget*>>;

void arrangeByDefault(QMainWindow& area, const DocksByPlace& docks);

/// `blank` are the places whose front view only says why it has nothing to show.
void sizeByDefault(QMainWindow& area, const DocksByPlace& docks, const std::set<Place>& blank,
                   bool hasProfiles);

} // namespace spanfire::gui
