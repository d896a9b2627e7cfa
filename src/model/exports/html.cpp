#include "model/base/json_writer.h"
#include "model/base/units.h"
#include "model/exports/extract.h"
#include "model/exports/writers.h"
#include "model/layout/flame_layout.h"
#include "model/layout/frame_names.h"

#include <absl/strings/str_replace.h>

#include <cmath>
#include <map>

namespace spanfire::exports {
namespace {

constexpr std::string_view kFlamePage =
#include <flame_page.inc>
    ;

/// The units that the page may show a value in, each with its size in the stored unit.
void writeScales(JsonWriter& json, std::string_view unit) {
    const auto add = [&](std::initializer_list<const char*> names, double size, double step) {
        for (const auto* name : names)
            json.beginArray().value(name).value(std::exchange(size, size * step)).endArray();
    };
    json.field("unit", unit == "count" ? "" : unit).key("scales").beginArray();
    if (const auto nanoseconds = nanosecondsPer(unit))
        add({"ns", "µs", "ms", "s"}, 1 / static_cast<double>(*nanoseconds), 1000);
    else if (unit == "bytes")
        add({"B", "KiB", "MiB", "GiB", "TiB"}, 1, 1024);
    json.endArray();
}

void writeBoxes(JsonWriter& json, const query::Dataset& data, const layout::FlameLayout& flame) {
    std::map<query::FrameId, std::size_t> positions;
    std::vector<std::string_view> names;
    std::vector<int> hues;
    const auto column = [&](std::string_view name, const auto& cell) {
        json.key(name).beginArray();
        for (layout::BoxIndex box = 0; box < flame.boxes.size(); ++box)
            json.value(cell(box));
        json.endArray();
    };
    column("frame", [&](auto box) {
        const auto frame = flame.frameOf(box);
        const auto [known, isNew] = positions.try_emplace(frame, names.size());
        if (isNew) {
            names.push_back(data.frames().name(frame));
            hues.push_back(layout::hueOf(layout::packageOf(data, frame)));
        }
        return known->second;
    });
    // Whole numbers are shorter, and a billion parts are finer than any zoom needs.
    column("width",
           [&](auto box) { return std::max(std::llround(flame.boxes[box].width() * 1e9), 1LL); });
    column("parent", [&](auto box) { return flame.boxes[box].parent; });
    column("value", [&](auto box) { return flame.totalOf(box).value; });
    column("samples", [&](auto box) { return flame.totalOf(box).samples; });
    json.field("names", names).field("hues", hues);
}

} // namespace

Result<Document> writeHtml(const Request& request) {
    auto samples = extractTree(request);
    SPANFIRE_TRY(samples);
    JsonWriter json;
    json.beginObject().field("caption", captionOf(request, *samples));
    writeScales(json, samples->unit());
    const auto flame = layout::flameLayout(std::move(samples->tree), request.data.frames(),
                                           layout::FlameOrder::HeaviestLeft, request.stop);
    SPANFIRE_TRY(flame);
    writeBoxes(json, request.data, *flame);
    // With no "<" in it, nothing in the data can end its script element.
    const auto data = absl::StrReplaceAll(json.endObject().text(), {{"<", "\\u003c"}});
    return Document{absl::StrReplaceAll(std::string(kFlamePage), {{"{{data}}", data}})};
}

} // namespace spanfire::exports
