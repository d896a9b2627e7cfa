#pragma once

#include <QObject>

class QAction;

namespace spanfire::gui {

class MainWindow;

/// The action *Pause*, which holds the views at what they show while data goes on being stored.
class PauseControl : public QObject {
public:
    explicit PauseControl(MainWindow& window);

    /// The action is there only while data is live, and a pause ends with that.
    void setLive(bool live);
    void setPaused(bool paused);

private:
    MainWindow& window_;
    QAction* action_;
};

} // namespace spanfire::gui
