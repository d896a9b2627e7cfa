#pragma once

namespace spanfire::gui {

class MainWindow;

/// Open, save, close and the recent workspaces.
void installFileActions(MainWindow& window);
/// Listen, scrape and run a program, with their settings and status.
void installReceiver(MainWindow& window);
/// Connect, pasted links, and what pulled data lacks.
void installBackends(MainWindow& window);
/// File > Export selection.
void installExportActions(MainWindow& window);
/// Binaries without symbols, and folders that have them.
void installSymbolActions(MainWindow& window);
/// The palette, the list of keys and About.
void installHelpActions(MainWindow& window);

} // namespace spanfire::gui
