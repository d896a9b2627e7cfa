#include "gui/features.h"

#include "gui/command_palette.h"
#include "gui/main_window.h"

#include <QMessageBox>

namespace spanfire::gui {

void installHelpActions(MainWindow& window) {
    auto& actions = window.state().actions();
    actions.add({.menu = "Help", .text = "Command palette…", .keys = {"Ctrl+Shift+P"}},
                [&window] { showCommandPalette(window, window.state().actions()); });
    actions.add({.menu = "Help", .text = "Keys and mouse", .keys = {"?", "F1"}},
                [&window] { showKeyList(window, window.state().actions()); });
    actions.add({.menu = "Help", .group = 1, .text = "About Spanfire"}, [&window] {
        QMessageBox::about(&window, "About Spanfire",
                           "Spanfire " SPANFIRE_VERSION "\nFlame graphs linked to traces.\n\n"
                           "Free software under the GNU GPL, version 3 or later.\n"
                           "Built with Qt, QCustomPlot and GNU Source-highlight.");
    });
}

} // namespace spanfire::gui
