#include "bench/window_figures.h"

#include "gui/receiver_control.h"
#include "model/query/spans/spans.h"
#include "views/flame/flame_canvas.h"
#include "views/timeline/timeline_canvas.h"

#include <QAbstractItemView>
#include <QProcess>
#include <QScrollBar>
#include <QWheelEvent>
#include <QtTest/qtestmouse.h>

#include <random>

namespace spanfire::bench {
namespace {

constexpr std::size_t kSteps = 400;
/// Quicker than a hand. It does not wait for the other views, so their work gets in the way.
constexpr int kBetweenClicksMs = 40;

bool hasSamples(const query::Dataset& data, query::SpanIndex span) {
    return !data.links().runsOf(span).empty();
}

/// A span on screen, other than the selected one, that has samples to show.
std::optional<QPoint> spanToClick(const views::TimelineCanvas& timeline,
                                  const views::AppState& state, std::mt19937& random) {
    std::vector<QPoint> places;
    for (const auto& row : timeline.waterfall()->rows)
        if (const auto at = timeline.rectOf(row.id).center().toPoint();
            row.id != state.currentSpan().id && row.span != query::kNoSpan &&
            hasSamples(*state.data(), row.span) && !timeline.rectOf(row.id).isEmpty() &&
            timeline.viewport()->rect().contains(at))
            places.push_back(at);
    return places.empty() ? std::nullopt : std::optional(places[random() % places.size()]);
}

bool isQuiet(gui::MainWindow& window) {
    return !window.session().isBusy() && window.state().workers().isIdle();
}

} // namespace

std::vector<double> timeClicks(TimedWindow& app) {
    auto& state = app.window().state();
    auto& timeline = app.find<views::TimelineCanvas>("timeline");
    auto& flame = app.find<views::FlameCanvas>("flame");
    const auto& spans = state.data()->spans();
    std::mt19937 random(1);
    std::vector<double> times;
    const auto time = [&](const std::function<void()>& click) {
        const std::weak_ptr before = flame.picture().layout;
        times.push_back(app.timeUntilPainted(
            click, *flame.viewport(), [&] { return flame.picture().layout != before.lock(); }));
        TimedWindow::pause(kBetweenClicksMs);
    };
    while (times.size() < kSteps) {
        const auto trace = spans[spans.all()[random() % spans.size()]].trace;
        const auto root = spans.trace(trace).front();
        if (!hasSamples(*state.data(), root) || trace == state.currentSpan().trace)
            continue;
        time([&] { state.openSpan(query::refOf(spans[root])); });
        if (!timeline.waterfall() || timeline.waterfall()->trace != trace)
            app.window().settle();
        if (const auto at = spanToClick(timeline, state, random))
            time([&] { QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {}, *at); });
    }
    return times;
}

std::vector<double> timeRepaints(TimedWindow& app, const QString& view) {
    constexpr int kNotch = 120;
    constexpr std::size_t kStepsInARow = 10;
    constexpr std::pair<Qt::KeyboardModifier, int> kMoves[] = {{Qt::ControlModifier, kNotch},
                                                               {Qt::ShiftModifier, kNotch},
                                                               {Qt::ControlModifier, kNotch},
                                                               {Qt::ShiftModifier, -kNotch},
                                                               {Qt::ControlModifier, -2 * kNotch}};
    auto& canvas = app.find<views::ZoomArea>(view);
    auto& viewport = *canvas.viewport();
    std::mt19937 random(1);
    QPointF at;
    std::vector<double> times;
    for (std::size_t step = 0; step < kSteps; ++step) {
        if (step % kStepsInARow == 0) {
            at = QPointF(random() % viewport.width(), viewport.height() / 2.0);
            auto& rows = *canvas.verticalScrollBar();
            rows.setValue(static_cast<int>(random() % (rows.maximum() + 1)));
        }
        const auto [modifier, turn] = kMoves[step / kStepsInARow % std::size(kMoves)];
        QWheelEvent wheel(at, viewport.mapToGlobal(at), {}, {0, turn}, {}, modifier,
                          Qt::NoScrollPhase, false);
        times.push_back(app.timeUntilPainted([&] { QApplication::sendEvent(&viewport, &wheel); },
                                             viewport, [] { return true; }));
        TimedWindow::pause(5);
    }
    return times;
}

std::vector<double> timeScrolling(TimedWindow& app, const QString& view) {
    auto& rows = app.find<QAbstractItemView>(view);
    auto& bar = *rows.verticalScrollBar();
    if (bar.maximum() == 0)
        throw std::runtime_error("there are too few rows in " + view.toStdString());
    std::mt19937 random(1);
    std::vector<double> times;
    const auto jump = [&] {
        bar.setValue(static_cast<int>(random() % (bar.maximum() + 1)));
        rows.viewport()->update();
    };
    while (times.size() < kSteps) {
        times.push_back(app.timeUntilPainted(jump, *rows.viewport(), [] { return true; }));
        TimedWindow::pause(5);
    }
    return times;
}

void alignShownTraceWithItself(TimedWindow& app) {
    const query::Selection side{.trace =
                                    app.find<views::TimelineCanvas>("timeline").waterfall()->trace};
    app.window().state().compare(analysis::Sides{.base = side, .next = side});
    app.window().settle();
}

double timeFirstFlame(TimedWindow& app, const std::vector<std::string>& sources) {
    return app.timeUntilPainted([&] { app.window().session().open(sources); },
                                [](QObject* painted) {
                                    const auto* flame =
                                        dynamic_cast<views::FlameCanvas*>(painted->parent());
                                    return flame && flame->picture().layout;
                                });
}

double timeImportStall(TimedWindow& app, const std::vector<std::string>& sources) {
    auto& window = app.window();
    return app.longestStall([&] { window.session().open(sources); },
                            [&] { return isQuiet(window); });
}

double timeIngestStall(TimedWindow& app, const std::vector<std::string>& files,
                       std::size_t samples) {
    auto& window = app.window();
    auto& receiver = gui::ReceiverControl::of(window);
    QProcess sender;
    sender.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    sender.setStandardOutputFile(QProcess::nullDevice());
    bool sent = false;
    QObject::connect(&sender, &QProcess::finished, [&] { sent = true; });
    QObject::connect(&receiver, &gui::ReceiverControl::started, &sender, [&](const auto& settings) {
        QStringList arguments{"send", QString::fromStdString(settings.endpoints.grpc->text()), "0"};
        for (const auto& file : files)
            arguments.append(QString::fromStdString(file));
        sender.start(QApplication::applicationFilePath(), arguments);
    });
    const reception::Settings settings{
        .endpoints = {.grpc = reception::Address{"127.0.0.1", 0}, .http = std::nullopt}};
    const auto longest =
        app.longestStall([&] { receiver.listen(settings); },
                         [&] {
                             return sent && isQuiet(window) &&
                                    (sender.exitCode() != 0 || samplesShown(app) >= samples);
                         });
    if (sender.exitCode() != 0)
        throw std::runtime_error("the sender failed");
    return longest;
}

std::size_t samplesShown(TimedWindow& app) {
    std::size_t samples = 0;
    for (const auto& stored : app.window().state().data()->snapshot().profiles)
        samples += stored.profile->summary.rows;
    return samples;
}

} // namespace spanfire::bench
