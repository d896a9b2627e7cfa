#include "model/base/json_writer.h"
#include "model/base/units.h"
#include "model/exports/flame_boxes.h"
#include "model/exports/writers.h"
#include "model/layout/frame_names.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace spanfire::exports {
namespace {

constexpr std::string_view kFlamePage =
#include <flame_page.inc>
    ;

constexpr std::size_t kMostPageBoxes = 100'000;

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

void writeBoxes(JsonWriter& json, const FlameBoxes& flame) {
    const auto& data = *flame.data;
    const auto& boxes = flame.boxes;
    std::map<std::tuple<query::FrameId, std::size_t, std::string_view>, std::size_t> positions;
    std::vector<std::string> names;
    std::vector<std::optional<int>> hues; // None for grey.
    const auto column = [&](std::string_view name, const auto& cell) {
        json.key(name).beginArray();
        for (const auto& box : boxes)
            json.value(cell(box));
        json.endArray();
    };
    column("frame", [&](const auto& box) {
        const auto [known, isNew] =
            positions.try_emplace({box.frame, box.merged, box.group}, names.size());
        if (isNew) {
            names.push_back(nameOfBox(data, box));
            hues.emplace_back();
            if (box.frame != query::FrameId{})
                hues.back() = flame.palette.of(layout::packageOf(data, box.frame)).hue();
        }
        return known->second;
    });
    // Whole numbers are shorter, and a billion parts are finer than any zoom needs.
    column("width", [](const auto& box) {
        return std::max(std::llround((box.end - box.start) * 1e9), 1LL);
    });
    column("parent", [](const auto& box) { return box.parent; });
    column("value", [](const auto& box) { return box.total.value; });
    if (!flame.spanProfile)
        column("samples", [](const auto& box) { return box.total.samples; });
    json.field("names", names).field("hues", hues);
}

} // namespace

Result<Document> writeHtml(const Request& request) {
    const auto flame = flameBoxes(request, 0, kMostPageBoxes);
    SPANFIRE_TRY(flame);
    JsonWriter json;
    json.beginObject().field("caption", flame->caption).field("whole", flame->whole);
    json.field("pruned",
               std::ranges::any_of(flame->boxes, [](auto& box) { return box.merged > 0; }));
    writeScales(json, flame->unit);
    writeBoxes(json, *flame);
    // With no "<" in it, nothing in the data can end its script element.
    const auto data = absl::StrReplaceAll(json.endObject().text(), {{"<", "\\u003c"}});
    return Document{absl::StrReplaceAll(std::string(kFlamePage), {{"{{data}}", data}}),
                    flame->dropped};
}

} // namespace spanfire::exports
