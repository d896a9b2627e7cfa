#include "bench/profile_figures.h"

#include "bench/window_figures.h"
#include "views/threads/thread_canvas.h"

#include <QAbstractItemView>
#include <QScrollBar>

#include <random>

namespace spanfire::bench {
namespace {

/// Jumps about in the view's rows, so that all of those in sight are painted anew.
std::vector<double> timeScrolling(TimedWindow& app, const QString& view) {
    constexpr std::size_t kJumps = 400;
    auto& rows = app.find<QAbstractItemView>(view);
    auto& bar = *rows.verticalScrollBar();
    std::mt19937 random(1);
    std::vector<double> times;
    const auto jump = [&] {
        bar.setValue(static_cast<int>(random() % (bar.maximum() + 1)));
        rows.viewport()->update();
    };
    while (times.size() < kJumps) {
        times.push_back(app.timeUntilPainted(jump, *rows.viewport(), [] { return true; }));
        TimedWindow::pause(5);
    }
    return times;
}

} // namespace

void timeProfileViews(TimedWindow& app, const std::string& folder, JsonWriter& json) {
    auto& state = app.window().state();
    app.open({folder + "/cpu.pprof"});
    json.field("threads", timeRepaints(app, "threads"));
    auto& threads = app.find<views::ThreadCanvas>("threads");
    for (std::size_t track = 0; track < threads.picture().chart->tracks.size(); ++track)
        threads.setOpen(track, true);
    threads.showAll();
    json.field("charts", timeRepaints(app, "threads"));
    json.field("tree", timeScrolling(app, "tree"));
    json.field("breakdown", timeScrolling(app, "breakdown"));
    state.setSourceFolder(folder);
    json.field("source", timeScrolling(app, "source"));
}

} // namespace spanfire::bench
