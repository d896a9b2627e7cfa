#pragma once

namespace spanfire::gui {

class MainWindow;

/// Asks for an http(s) URL, and opens what is there.
void askForUrl(MainWindow& window);

} // namespace spanfire::gui
