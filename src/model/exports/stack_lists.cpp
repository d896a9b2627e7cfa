#include "model/base/json_writer.h"
#include "model/base/units.h"
#include "model/exports/extract.h"
#include "model/exports/writers.h"

#include <algorithm>
#include <map>

/// The formats that are a list of stacks with one positive weight each.
namespace spanfire::exports {
namespace {

/// Samples with no stack count towards the total, and these formats need a frame to hold them.
constexpr std::string_view kNoStack = "[no stack]";

/// The nodes that have a weight of their own. It notes what such a list cannot say.
std::vector<query::Node> weightedNodes(const query::SampleSet& samples, Document& document) {
    document.dropped = {"other sample types", "labels, span links and times",
                        "lines and addresses"};
    std::vector<query::Node> nodes;
    for (query::Node node = 0; node < samples.tree.size(); ++node)
        if (samples.tree.self[node].value > 0)
            nodes.push_back(node);
    if (std::ranges::any_of(samples.tree.self, [](auto& cost) { return cost.value < 0; }))
        document.dropped.emplace_back("stacks with a negative value");
    return nodes;
}

std::string_view speedscopeUnit(std::string_view unit) {
    constexpr std::string_view kTimes[] = {"nanoseconds", "microseconds", "milliseconds",
                                           "seconds"};
    for (const auto name : kTimes)
        if (nanosecondsPer(unit) == nanosecondsPer(name))
            return name;
    return unit == "bytes" ? unit : "none";
}

} // namespace

Result<Document> writeFolded(const Request& request) {
    const auto samples = extractTree(request);
    SPANFIRE_TRY(samples);
    Document document;
    bool renamed = false;
    std::vector<std::string> lines;
    for (const auto node : weightedNodes(*samples, document)) {
        std::string line;
        for (const auto frame : query::pathTo(samples->tree, node)) {
            line += line.empty() ? "" : ";";
            for (const char c : request.data.frames().name(frame)) {
                const char safe = c == ';' ? ':' : c == '\n' || c == '\r' ? ' ' : c;
                renamed |= safe != c;
                line += safe;
            }
        }
        lines.push_back(
            fmt::format("{} {}\n", node == 0 ? kNoStack : line, samples->tree.self[node].value));
    }
    std::ranges::sort(lines);
    for (const auto& line : lines)
        document.bytes += line;
    document.dropped.emplace_back("the unit");
    if (renamed)
        document.dropped.emplace_back("semicolons and line breaks in names");
    return document;
}

Result<Document> writeSpeedscope(const Request& request) {
    const auto samples = extractTree(request);
    SPANFIRE_TRY(samples);
    Document document;
    const auto nodes = weightedNodes(*samples, document);
    std::map<query::FrameId, std::size_t> positions;
    std::vector<query::FrameId> frames;
    std::vector<std::int64_t> weights;
    query::Cost sum;

    JsonWriter json;
    json.beginObject()
        .field("$schema", "https://www.speedscope.app/file-format-schema.json")
        .field("exporter", "spanfire")
        .field("name", captionOf(request, *samples));
    json.key("profiles").beginArray().beginObject();
    json.field("type", "sampled")
        .field("name", samples->type->type.name)
        .field("unit", speedscopeUnit(samples->unit()));
    json.key("samples").beginArray();
    for (const auto node : nodes) {
        json.beginArray();
        for (const auto frame :
             node == 0 ? std::vector{query::FrameId{}} : query::pathTo(samples->tree, node)) {
            const auto [known, isNew] = positions.try_emplace(frame, frames.size());
            if (isNew)
                frames.push_back(frame);
            json.value(known->second);
        }
        json.endArray();
        weights.push_back(samples->tree.self[node].value);
        sum += samples->tree.self[node];
    }
    json.endArray().field("weights", weights).field("startValue", 0).field("endValue", sum.value);
    json.endObject().endArray();

    const auto& dictionary = request.data.dictionary();
    json.key("shared").beginObject().key("frames").beginArray();
    for (const auto id : frames) {
        const auto& frame = request.data.frames()[id];
        json.beginObject().field("name", id == query::FrameId{} ? kNoStack : frame.name);
        if (const auto file = dictionary[dictionary[frame.function].file]; !file.empty())
            json.field("file", file);
        json.endObject();
    }
    document.bytes = json.endArray().endObject().endObject().text() + "\n";
    return document;
}

} // namespace spanfire::exports
