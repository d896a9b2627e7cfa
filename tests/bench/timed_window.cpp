#include "bench/timed_window.h"

#include "gui/dock_area.h"
#include "views/widgets/theme.h"

#include <QElapsedTimer>
#include <QScreen>
#include <QThread>
#include <QTimer>

#include <clocale>

namespace spanfire::bench {
namespace {

double secondsOf(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

} // namespace

TimedWindow::TimedWindow(int& argc, char** argv) : QApplication(argc, argv) {
    std::setlocale(LC_NUMERIC, "C");
    setOrganizationName("spanfire");
    views::Themes::instance().choose(views::ThemeChoice::Light);
    window_ = std::make_unique<gui::MainWindow>(gui::MainWindow::Settings::Fresh);
    window_->setGeometry(primaryScreen()->geometry());
    window_->show();
    pause(300);
}

TimedWindow::~TimedWindow() = default;

void TimedWindow::open(const std::vector<std::string>& sources) {
    window_->session().open(sources);
    window_->settle();
    if (window_->session().failures() > 0)
        throw std::runtime_error("the window could not open " + sources.front());
}

QWidget& TimedWindow::raiseView(const QString& view) {
    auto* raised = window_->docks().raiseView(view);
    window_->settle();
    return *raised;
}

double TimedWindow::timeUntilPainted(const std::function<void()>& act, QWidget& widget,
                                     const std::function<bool()>& shows) {
    return timeUntilPainted(act, [&](QObject* painted) { return painted == &widget && shows(); });
}

double TimedWindow::timeUntilPainted(const std::function<void()>& act,
                                     const std::function<bool(QObject*)>& isAwaited) {
    constexpr int kPatienceMs = 60'000;
    bool shown = false;
    std::optional<double> seconds;
    QElapsedTimer timer;
    painted_ = [&](QObject* painted) { shown = shown || isAwaited(painted); };
    eventDone_ = [&] {
        if (shown && !seconds)
            seconds = secondsOf(timer);
    };
    timer.start();
    act();
    while (!seconds && timer.elapsed() < kPatienceMs)
        processEvents(QEventLoop::WaitForMoreEvents);
    painted_ = nullptr;
    eventDone_ = nullptr;
    if (!seconds)
        throw std::runtime_error("the answer was never painted");
    return *seconds;
}

double TimedWindow::longestStall(const std::function<void()>& act,
                                 const std::function<bool()>& isOver) {
    double longest = 0;
    QElapsedTimer sinceTick;
    QEventLoop loop;
    QTimer ticks;
    ticks.setTimerType(Qt::PreciseTimer);
    connect(&ticks, &QTimer::timeout, [&] {
        longest = std::max(longest, secondsOf(sinceTick));
        sinceTick.start();
        if (isOver())
            loop.quit();
    });
    ticks.start(2);
    sinceTick.start();
    act();
    loop.exec();
    return longest;
}

void TimedWindow::pause(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
    loop.exec();
}

bool TimedWindow::notify(QObject* receiver, QEvent* event) {
    if (QThread::currentThread() != thread())
        return QApplication::notify(receiver, event);
    const bool isPaint = event->type() == QEvent::Paint;
    ++depth_;
    const bool taken = QApplication::notify(receiver, event);
    if (isPaint && painted_)
        painted_(receiver);
    if (--depth_ == 0 && eventDone_)
        eventDone_();
    return taken;
}

} // namespace spanfire::bench
