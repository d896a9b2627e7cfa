#include "bench/profile_figures.h"

#include "bench/window_figures.h"
#include "views/threads/thread_canvas.h"

namespace spanfire::bench {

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
