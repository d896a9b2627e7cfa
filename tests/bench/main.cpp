#include "bench/profile_figures.h"
#include "bench/sender.h"
#include "bench/window_figures.h"
#include "model/base/json_writer.h"
#include "support/results.h"

#include <QElapsedTimer>

#include <iostream>

namespace spanfire::bench {
namespace {

constexpr const char* kUsage = R"(usage: spanfire_bench MODE ARG...   Prints its figures as JSON.
  send ADDRESS SECONDS FILE...   when each request was acknowledged
  first SOURCE...                until the first flame graph is painted
  browse SOURCE...               opening, clicks, and repaints of the whole flame graph
  timeline SOURCE...             repaints of the slowest trace, alone and aligned with itself
  map SOURCE...                  repaints of the service map and of Entities
  spans SOURCE...                repaints of the flame graph of their spans
  import SOURCE...               the longest stall while these are opened
  profile FOLDER                 repaints of the other views of its cpu.pprof
  ingest SAMPLES FILE...         the longest stall while these are received)";

void measureWindow(TimedWindow& app, const std::string& mode,
                   const std::vector<std::string>& sources, JsonWriter& json) {
    if (mode == "first") {
        json.field("first", timeFirstFlame(app, sources));
    } else if (mode == "browse") {
        QElapsedTimer opening;
        opening.start();
        app.open(sources);
        json.field("settled", static_cast<double>(opening.elapsed()) / 1000);
        json.field("repaints", timeRepaints(app, "flame")).field("clicks", timeClicks(app));
    } else if (mode == "timeline") {
        app.open(sources);
        json.field("trace", timeRepaints(app, "timeline"));
        alignShownTraceWithItself(app);
        json.field("aligned", timeRepaints(app, "timeline"));
    } else if (mode == "map") {
        app.open(sources);
        json.field("map", timeRepaints(app, "map"));
        json.field("entities", timeScrolling(app, "entities"));
    } else if (mode == "spans") {
        app.open(sources);
        json.field("graph", timeRepaints(app, "flame"));
    } else if (mode == "import") {
        json.field("stall", timeImportStall(app, sources));
    } else if (mode == "profile") {
        timeProfileViews(app, sources[0], json);
    } else if (mode == "ingest") {
        json.field("stall", timeIngestStall(app, {sources.begin() + 1, sources.end()},
                                            std::stoull(sources[0])));
    } else {
        throw std::runtime_error(kUsage);
    }
    json.field("samples", samplesShown(app))
        .field("spans", app.window().state().data()->spans().size());
}

std::string measure(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    JsonWriter json;
    json.beginObject();
    if (words.size() > 3 && words[0] == "send") {
        json.field("acknowledged", sendFiles(test::must(reception::parseAddress(words[1])).value(),
                                             {words.begin() + 3, words.end()},
                                             std::chrono::seconds(std::stoi(words[2]))));
    } else if (words.size() > 1) {
        TimedWindow app(argc, argv);
        measureWindow(app, words[0], {words.begin() + 1, words.end()}, json);
    } else {
        throw std::runtime_error(kUsage);
    }
    return json.endObject().text();
}

} // namespace
} // namespace spanfire::bench

int main(int argc, char** argv) {
    try {
        std::cout << spanfire::bench::measure(argc, argv) << '\n';
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
