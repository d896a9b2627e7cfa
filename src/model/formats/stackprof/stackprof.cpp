#include "model/formats/stackprof/stackprof.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/formats/call_graph/call_graph.h"

#include <array>

namespace spanfire::formats::stackprof {
namespace {

using namespace data;

class StackprofReader {
public:
    explicit StackprofReader(Json root) : root_(root) {
        const auto mode = root["mode"].text();
        if (mode != "cpu" && mode != "wall" && mode != "object" && mode != "custom")
            malformed("its mode is {}; expected cpu, wall, object or custom", excerpt(mode));
        types_.push_back({mode == "object" ? "alloc_samples" : "samples", "count"});
        if (mode == "cpu" || mode == "wall") {
            intervalNs_ = checkedProduct(root["interval"].amount(), 1000);
            types_.push_back({mode, "nanoseconds"});
        }
        const auto frames = root["frames"].members();
        for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
            const auto name = (*frame)["name"].text();
            const auto file = (*frame)["file"].text();
            const auto function = builder_.intern(
                Function{.name = builder_.intern(name.empty() ? kUnknownFrame : name),
                         .file = builder_.intern(file == "<cfunc>" ? "" : file),
                         .startLine = (*frame)["line"].integer()});
            nodes_[idOf(frame.key())] = graph_.addFunction(function);
        }
    }

    Batch read() {
        auto batch = root_["raw"].items().empty() ? estimated() : recorded();
        batch.profiles.front().defaultType = {};
        if (const auto missed = root_["missedSamples"].amount(); missed > 0)
            addWarning(batch, fmt::format("stackprof missed {}, which no value includes",
                                          countOf(missed, "sample")));
        return batch;
    }

private:
    static std::int64_t idOf(std::string_view key) {
        const auto id = parseInt<std::uint64_t>(key);
        if (!id)
            malformed("expected a number as a frame's id, found {}", excerpt(key));
        return static_cast<std::int64_t>(*id);
    }

    std::size_t nodeOf(std::int64_t id) const {
        const auto found = nodes_.find(id);
        if (found == nodes_.end())
            malformed("the frame {} is never defined", id);
        return found->second;
    }

    std::array<std::int64_t, 2> costsOf(std::int64_t samples) const {
        return {samples, checkedProduct(samples, intervalNs_)};
    }

    /// Without `raw: true`, each frame has only its samples and those of its calls.
    Batch estimated() {
        const auto frames = root_["frames"].members();
        for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
            const auto node = nodeOf(idOf(frame.key()));
            graph_.addSelf(node, 0, costsOf((*frame)["samples"].amount()));
            const auto total = costsOf((*frame)["totalSamples"].amount());
            graph_.setTotal(node, {total.begin(), total.end()});
            const auto edges = (*frame)["edges"].members();
            for (auto edge = edges.begin(); edge != edges.end(); ++edge)
                graph_.addCall(node, nodeOf(idOf(edge.key())), 0, costsOf((*edge).amount()));
        }
        return call_graph::estimateStacks(graph_, types_, builder_);
    }

    static std::vector<std::int64_t> numbersIn(Json array) {
        std::vector<std::int64_t> numbers;
        for (const auto item : array.items())
            numbers.push_back(item.integer());
        return numbers;
    }

    /// `raw` repeats a stack's depth, its frames from the root, and how many samples in a row had
    /// it. `raw_lines` has a line in the place of each frame.
    Batch recorded() {
        const auto raw = numbersIn(root_["raw"]);
        auto lines = numbersIn(root_["rawLines"]);
        if (lines.size() != raw.size())
            lines.assign(raw.size(), 0);
        std::vector<std::pair<StackId, std::int64_t>> runs;
        std::int64_t samples = 0;
        for (std::size_t at = 0; at < raw.size(); ++at) {
            const auto depth = static_cast<std::size_t>(raw[at++]);
            if (depth >= raw.size() - at || raw[at + depth] < 0)
                malformed("raw has no count for the stack at its item {}", at);
            StackId stack{};
            for (const auto end = at + depth; at < end; ++at) {
                const Line line{graph_.nodes()[nodeOf(raw[at])].function, lines[at]};
                stack = builder_.intern(StackNode{
                    stack,
                    builder_.intern(Location{.lines = builder_.intern(std::span(&line, 1))})});
            }
            runs.emplace_back(stack, raw[at]);
            samples = checkedSum(samples, raw[at]);
        }
        const auto times = numbersIn(root_["rawSampleTimestamps"]);
        const bool isTimed = std::ssize(times) == samples;
        auto profile = newProfile(builder_, types_);
        for (const auto& [stack, count] : runs) {
            if (!isTimed)
                addRow(profile, {stack}, {count, costsOf(count)[1]});
            for (auto left = count; isTimed && left > 0; --left)
                addRow(profile,
                       {.stack = stack,
                        .timeNs = checkedProduct(
                            std::max<std::int64_t>(times[profile.samples.size()], 0), 1000)},
                       {1, intervalNs_});
        }
        return batchOf(builder_, std::move(profile));
    }

    Json root_;
    DictionaryBuilder builder_;
    std::vector<TypeName> types_;
    std::int64_t intervalNs_ = 0;
    call_graph::CallGraph graph_;
    absl::flat_hash_map<std::int64_t, std::size_t> nodes_;
};

} // namespace

bool recognize(Json root) {
    return root["mode"].is(Json::Kind::String) && root["frames"].is(Json::Kind::Object) &&
           root["samples"];
}

void read(Json root, std::string_view, ReadContext& context) {
    context.emit("stackprof", StackprofReader(root).read());
}

} // namespace spanfire::formats::stackprof
