#pragma once

namespace spanfire::gui {

class MainWindow;

/// Open, save, close and the recent workspaces.
void installFileActions(MainWindow& window);
/// Listen, its settings, and its status.
void installReceiver(MainWindow& window);
/// The palette, the list of keys and About.
void installHelpActions(MainWindow& window);

} // namespace spanfire::gui
