#include "views/state/query_runner.h"

#include "views/widgets/theme.h"

#include <QPainter>
#include <QWidget>

namespace spanfire::views {
namespace {

constexpr int kDimAfterMs = 200;

/// Fades what is under it, and lets the mouse through.
class Veil : public QWidget {
public:
    explicit Veil(QWidget* view) : QWidget(view) {
        setObjectName("veil");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        resize(QWIDGETSIZE_MAX / 1024, QWIDGETSIZE_MAX / 1024);
        show();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        auto colour = theme().surface;
        colour.setAlphaF(0.6F);
        QPainter(this).fillRect(parentWidget()->rect(), colour);
    }
};

} // namespace

QueryRunner::QueryRunner(AppState& state, QWidget* view, Dim dim) : state_(state), view_(view) {
    dimDelay_.setSingleShot(true);
    dimDelay_.setInterval(kDimAfterMs);
    if (view && dim == Dim::Yes)
        connect(&dimDelay_, &QTimer::timeout, this, [this] { setDimmed(true); });
    connect(&state, &AppState::viewsRearranged, this, &QueryRunner::runIfDue);
    connect(&state, &AppState::dataChanged, this, [this] {
        due_ = true;
        runIfDue();
    });
}

QueryRunner::~QueryRunner() {
    stop_.request_stop();
}

void QueryRunner::cancel() {
    restart({});
    setDimmed(false);
}

void QueryRunner::restart(Question question) {
    std::exchange(stop_, {}).request_stop();
    question_ = std::move(question);
    due_ = true;
    running_ = false;
    answered_ = false;
    runIfDue();
}

void QueryRunner::runIfDue() {
    if (!due_ || running_ || !question_ || !isOnScreen(view_))
        return;
    due_ = false;
    running_ = true;
    if (!answered_ && !dimDelay_.isActive())
        dimDelay_.start();
    const auto stop = stop_.get_token();
    const auto job = [question = question_, data = state_.data(), stop, isRepeat = answered_] {
        return stop.stop_requested() ? Delivery() : question(data, stop, isRepeat);
    };
    state_.workers().run(this, job, [this, stop](const Delivery& deliver) {
        if (stop.stop_requested())
            return;
        if (!deliver) {
            running_ = false;
            return runIfDue();
        }
        setDimmed(false);
        deliver();
        if (stop.stop_requested()) // The answer led to another question.
            return;
        running_ = false;
        answered_ = true;
        runIfDue();
    });
}

void QueryRunner::setDimmed(bool dimmed) {
    dimDelay_.stop();
    if (!dimmed)
        delete veil_;
    else if (!veil_)
        veil_ = new Veil(view_);
}

} // namespace spanfire::views
