#pragma once

#include "core/receiver.h"
#include "gui/pause_control.h"
#include "views/receiver/receiver_state.h"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <memory>

namespace spanfire::gui {

class MainWindow;
class ProgramControl;

/// Runs the window's receiver, and adds its actions and views. Starting and stopping happen on a
/// thread of its own, in the order asked. It is a child of the window.
class ReceiverControl : public QObject {
    Q_OBJECT
public:
    explicit ReceiverControl(MainWindow& window);
    ~ReceiverControl() override;

    static ReceiverControl& of(MainWindow& window);

    const views::ReceiverState& state() const { return shown_; }

    /// In place of the receiver that runs, if one does. A failure becomes a banner.
    void listen(reception::Settings settings);
    void stop();
    /// For native frames that arrive from now on.
    void addSymbolFolder(const std::string& folder);

signals:
    void started(const spanfire::reception::Settings& settings);

private:
    struct Running {
        std::shared_ptr<ingest::Ingest> ingest; ///< Null until the workspace is ready.
        std::unique_ptr<core::Receiver> receiver;
    };
    using RunningPtr = std::shared_ptr<Running>;

    void addActions();
    void addViews();
    void editSettings();
    void askForGoServer();
    void askToClear();
    void clear();
    void showLiveActions();
    void findWorkspace(const RunningPtr& attempt);
    void start(const RunningPtr& attempt);
    void announceStart();
    void showFailure(const Error& error, std::vector<views::Choice> choices = {});
    void offerFreePorts(const Error& error);
    void leaveWorkspace();
    void tellOfDroppedData();

    MainWindow& window_;
    views::ReceiverState shown_;
    PauseControl pause_;
    ProgramControl* program_; ///< A child of the window.
    reception::Settings settings_;
    RunningPtr running_; ///< From the first step of starting on.
    store::Dropped droppedAtStart_;
    bool toldOfDropping_ = false;
    QAction* listenAction_ = nullptr;
    QAction* clearAction_ = nullptr;
    QTimer statusTimer_;
    QThreadPool serial_;
};

} // namespace spanfire::gui
