#include "views/state/query_runner.h"

#include "views/widgets/theme.h"

#include <QPainter>
#include <QWidget>

namespace spanfire::views {
namespace {

constexpr int kDimAfterMs = 200;

/// Fades or hides what is under it, and lets the mouse through.
class Veil : public QWidget {
public:
    Veil(QWidget* view, bool hides) : QWidget(view), hides_(hides) {
        setObjectName("veil");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        resize(QWIDGETSIZE_MAX / 1024, QWIDGETSIZE_MAX / 1024);
        show();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        auto colour = theme().surface;
        colour.setAlphaF(hides_ ? 1 : 0.6F);
        QPainter painter(this);
        painter.fillRect(parentWidget()->rect(), colour);
        painter.setPen(theme().muted);
        if (hides_)
            painter.drawText(parentWidget()->rect(), Qt::AlignCenter, "Working…");
    }

private:
    bool hides_;
};

bool holdsNothing(const query::Dataset& data) {
    return data.profileCount() == 0 && !data.hasSpans();
}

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
    if ((!answered_ || showsNothing_) && !dimDelay_.isActive())
        dimDelay_.start();
    const auto stop = stop_.get_token();
    const auto job = [question = question_, data = state_.data(), stop, isRepeat = answered_] {
        return stop.stop_requested() ? Delivery() : question(data, stop, isRepeat);
    };
    const bool isOfNothing = holdsNothing(*state_.data());
    state_.workers().run(this, job, [this, stop, isOfNothing](const Delivery& deliver) {
        if (stop.stop_requested())
            return;
        if (!deliver) {
            running_ = false;
            return runIfDue();
        }
        setDimmed(false);
        showsNothing_ = isOfNothing;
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
        veil_ = new Veil(view_, showsNothing_);
}

} // namespace spanfire::views
