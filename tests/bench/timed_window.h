#pragma once

#include "gui/main_window.h"

#include <QApplication>

#include <functional>
#include <memory>

namespace spanfire::bench {

/// The real window, filling the screen, with stopwatches on its event loop. Times are in seconds.
class TimedWindow : public QApplication {
public:
    TimedWindow(int& argc, char** argv);
    ~TimedWindow() override;

    gui::MainWindow& window() { return *window_; }

    /// Returns once every view has its answer.
    void open(const std::vector<std::string>& sources);
    /// Raises the view, and returns its first widget of this type.
    template <class Widget>
    Widget& find(const QString& view) {
        for (auto* widget : raiseView(view).findChildren<QWidget*>())
            if (auto* found = dynamic_cast<Widget*>(widget); found && found->isVisibleTo(&window()))
                return *found;
        throw std::runtime_error("there is nothing to look at in " + view.toStdString());
    }

    /// From the start of `act` until the widget has been painted with `shows` holding, and the
    /// rest of that update has gone to the X server.
    double timeUntilPainted(const std::function<void()>& act, QWidget& widget,
                            const std::function<bool()>& shows);
    /// The same until any widget that `isAwaited` has been painted.
    double timeUntilPainted(const std::function<void()>& act,
                            const std::function<bool(QObject*)>& isAwaited);
    /// The longest time that the event loop did not turn, from the start of `act` until `isOver`.
    double longestStall(const std::function<void()>& act, const std::function<bool()>& isOver);
    /// Runs the event loop meanwhile.
    static void pause(int milliseconds);

    bool notify(QObject* receiver, QEvent* event) override;

private:
    QWidget& raiseView(const QString& view);

    std::unique_ptr<gui::MainWindow> window_;
    std::function<void(QObject*)> painted_;
    std::function<void()> eventDone_; ///< After an event that no other event contains.
    int depth_ = 0;
};

} // namespace spanfire::bench
