#include "gui/pause_control.h"

#include "gui/main_window.h"

namespace spanfire::gui {

PauseControl::PauseControl(MainWindow& window)
    : window_(window),
      action_(window.state().actions().add({.id = views::ActionId::ReceiverPause,
                                            .menu = "Receiver",
                                            .text = "Pause",
                                            .icon = views::Icon::Pause,
                                            .checkable = true},
                                           [this] { setPaused(!window_.session().isPaused()); })) {
    action_->setToolTip("Hold the views still. What arrives meanwhile is stored");
    action_->setVisible(false);
    connect(&window.session(), &Session::aboutToReplace, this, [this] { setPaused(false); });
}

void PauseControl::setLive(bool live) {
    action_->setVisible(live);
    if (!live)
        setPaused(false);
}

void PauseControl::setPaused(bool paused) {
    constexpr const char* kNotice = "paused";
    action_->setChecked(paused);
    if (paused == window_.session().isPaused())
        return;
    window_.session().setPaused(paused);
    if (!paused)
        return window_.state().withdrawNotice(kNotice);
    window_.state().notify({views::Notice::Level::Info,
                            "Paused. What arrives is still stored, and shows when you resume.",
                            {{"Resume", [this] { setPaused(false); }}},
                            kNotice});
}

} // namespace spanfire::gui
