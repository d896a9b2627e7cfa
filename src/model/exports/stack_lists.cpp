#include "model/base/json_writer.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/exports/extract.h"
#include "model/exports/writers.h"
#include "model/formats/folded/folded.h"
#include "model/formats/io/limits.h"

#include <algorithm>
#include <map>
#include <set>

/// The formats that are a list of stacks with one weight each.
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
        if (samples.tree.self[node].value != 0)
            nodes.push_back(node);
    return nodes;
}

/// The names that several of the tree's functions have.
std::set<std::string_view> sharedNames(const query::Frames& frames, const query::CallTree& tree) {
    std::vector<bool> seen(frames.size());
    std::set<std::string_view> names;
    std::set<std::string_view> shared;
    for (const auto id : tree.frame) {
        if (!seen[raw(id)] && !names.insert(frames.name(id)).second)
            shared.insert(frames.name(id));
        seen[raw(id)] = true;
    }
    return shared;
}

/// The format has no quoting, so what would end a name or a line is replaced.
std::string foldedName(std::string_view label) {
    auto name = printable(label);
    std::ranges::replace(name, ';', ':');
    return trim(name).empty() ? "[blank]" : std::string(trim(name));
}

/// Adds semicolons, which readers skip as empty frames. A leading one keeps the line from reading
/// as a comment or JSON; a trailing one keeps a number in the last name from reading as a second
/// count.
std::string unambiguous(std::string stack) {
    const bool opensList =
        stack.starts_with('[') && stack.find_first_of("{[]\"-0123456789 ", 1) == 1;
    if (opensList || stack.find_first_of("#{") == 0)
        stack.insert(0, ";");
    if (parseDouble(std::string_view(stack).substr(stack.rfind(' ') + 1)))
        stack += ';';
    return stack;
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
    const auto& frames = request.data.frames();
    const auto shared = sharedNames(frames, samples->tree);
    bool renamed = false;
    std::vector<std::string> lines;
    for (const auto node : weightedNodes(*samples, document)) {
        std::string line;
        for (const auto frame : query::pathTo(samples->tree, node)) {
            line += line.empty() ? "" : ";";
            const auto label =
                shared.contains(frames.name(frame)) ? frames.label(frame) : frames.name(frame);
            const auto name = foldedName(label);
            renamed |= name != label;
            line += name;
        }
        lines.push_back(fmt::format("{} {}\n",
                                    node == 0 ? std::string(kNoStack) : unambiguous(line),
                                    samples->tree.self[node].value));
    }
    if (lines.empty())
        return fail(Errc::NotFound, "nothing to export. The values cancel out in every stack.");
    std::ranges::sort(lines);
    for (const auto& line : lines)
        document.bytes += line;
    // Where names read as prose or as a log, only semicolons show that these are stacks.
    if (!formats::folded::recognize(
            std::string_view(document.bytes).substr(0, formats::kHeadBytes))) {
        document.bytes.clear();
        for (const auto& line : lines)
            document.bytes += ";;" + line;
    }
    document.dropped.emplace_back("the unit");
    if (renamed)
        document.dropped.emplace_back("semicolons, control characters and outer spaces in names");
    return document;
}

Result<Document> writeSpeedscope(const Request& request) {
    const auto samples = extractTree(request);
    SPANFIRE_TRY(samples);
    Document document;
    auto nodes = weightedNodes(*samples, document);
    if (std::erase_if(nodes, [&](auto node) { return samples->tree.self[node].value < 0; }) > 0)
        document.dropped.emplace_back("stacks with a negative value");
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

    json.key("shared").beginObject().key("frames").beginArray();
    for (const auto id : frames) {
        const auto& frame = request.data.frames()[id];
        json.beginObject().field("name", id == query::FrameId{} ? kNoStack : frame.name);
        if (!frame.file.empty())
            json.field("file", frame.file);
        json.endObject();
    }
    document.bytes = json.endArray().endObject().endObject().text() + "\n";
    return document;
}

} // namespace spanfire::exports
