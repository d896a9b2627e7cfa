#pragma once

#include "gui/session.h"
#include "views/state/app_state.h"

#include <QMainWindow>

class QStackedWidget;

namespace spanfire::views {
class StartPage;
}

namespace spanfire::gui {

class DockArea;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// Whether the layout, the theme and the recent workspaces are read and written.
    enum class Settings { Remembered, Fresh };

    explicit MainWindow(Settings settings);
    ~MainWindow() override;

    views::AppState& state() { return state_; }
    Session& session() { return session_; }
    /// Shown while there is no data.
    views::StartPage& startPage() { return *startPage_; }
    DockArea& docks() { return *docks_; }
    bool remembers() const { return settings_ == Settings::Remembered; }

    /// Runs the event loop until all that was asked for is done and laid out. For screenshots and
    /// tests.
    void settle();

protected:
    void showEvent(QShowEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void buildCentre();
    void buildStatusBar();
    void showPage();

    Settings settings_;
    views::AppState state_;
    Session session_{state_};
    QStackedWidget* pages_ = nullptr;
    views::StartPage* startPage_ = nullptr;
    views::FirstFlamePage* firstFlame_ = nullptr; ///< Only while a large workspace opens.
    DockArea* docks_ = nullptr;
};

} // namespace spanfire::gui
