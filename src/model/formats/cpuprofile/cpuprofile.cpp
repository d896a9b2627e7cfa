#include "model/formats/cpuprofile/cpuprofile.h"

#include "model/base/text.h"
#include "model/data/fingerprints.h"
#include "model/data/line_ticks.h"
#include "model/formats/io/building.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <span>

namespace spanfire::formats::cpuprofile {
namespace {

using namespace data;

/// The debugging protocol returns a profile inside an object.
Json profileIn(Json root) {
    return root["profile"] ? root["profile"] : root;
}

/// The call tree, which is a list of nodes with ids, or nested under "head".
class NodeTree {
public:
    NodeTree(std::span<const Chunk> chunks, DictionaryBuilder& builder) : builder_(builder) {
        for (const auto& chunk : chunks) {
            for (const auto node : chunk.profile["nodes"].items())
                nodes_.push_back({node});
            if (chunk.profile["head"])
                nodes_.push_back({chunk.profile["head"]});
        }
        for (std::size_t at = 0; at < nodes_.size(); ++at) {
            const auto node = nodes_[at].json;
            if (node["id"] && !byId_.emplace(node["id"].integer(), at).second)
                malformed("two nodes have the id {}", node["id"].integer());
            for (const auto child : node["children"].items())
                if (child.is(Json::Kind::Object))
                    nodes_.push_back({child, at});
        }
        for (std::size_t at = 0; at < nodes_.size(); ++at)
            link(at);
    }

    std::size_t size() const { return nodes_.size(); }
    Json operator[](std::size_t at) const { return nodes_[at].json; }

    std::optional<std::size_t> find(std::int64_t id) const {
        const auto found = byId_.find(id);
        return found == byId_.end() ? std::nullopt : std::optional(found->second);
    }

    /// None unless a sample has the node on its stack.
    std::optional<StackId> usedStack(std::size_t at) const { return nodes_[at].stack; }

    StackId stack(std::size_t leaf) {
        std::vector<std::size_t> path;
        std::optional at = leaf;
        for (; at && !nodes_[*at].stack; at = nodes_[*at].parent) {
            if (path.size() == nodes_.size())
                malformed("a node is its own ancestor");
            path.push_back(*at);
        }
        auto id = at ? *nodes_[*at].stack : StackId{};
        for (; !path.empty(); path.pop_back()) {
            auto& node = nodes_[path.back()];
            const auto frame = node.json["callFrame"] ? node.json["callFrame"] : node.json;
            if (node.parent || trim(frame["functionName"].text()) != "(root)")
                id = builder_.intern(StackNode{id, location(frame)});
            node.stack = id;
        }
        return id;
    }

private:
    struct Node {
        Json json;
        std::optional<std::size_t> parent;
        std::optional<StackId> stack;
    };

    void link(std::size_t at) {
        const auto node = nodes_[at].json;
        if (const auto parent = node["parent"] ? find(node["parent"].integer()) : std::nullopt)
            nodes_[at].parent = parent;
        // A child that is never defined matters only if a sample uses it.
        for (const auto child : node["children"].items())
            if (const auto found =
                    child.is(Json::Kind::Object) ? std::nullopt : find(child.integer()))
                nodes_[*found].parent = at;
    }

    LocationId location(Json frame) {
        const auto url = frame["url"].text();
        // Counted from 0 in a call frame, and from 1 in the old nested form.
        const auto line = std::max<std::int64_t>(
            checkedSum(frame["lineNumber"].integer(), frame["children"] ? 0 : 1), 0);
        return builder_.frame(scriptFunctionName(trim(frame["functionName"].text()), url, line),
                              url, url.empty() ? 0 : line);
    }

    DictionaryBuilder& builder_;
    std::vector<Node> nodes_;
    absl::flat_hash_map<std::int64_t, std::size_t> byId_;
};

std::int64_t nanosecondsOf(double microseconds) {
    return checkedScale(microseconds, 1000);
}

/// In the file's order, which is not always that of time: V8 queues samples from two threads.
std::vector<std::int64_t> sampleTimes(std::span<const Chunk> chunks, std::int64_t startNs) {
    std::vector<std::int64_t> times;
    for (auto timeNs = startNs; const auto& chunk : chunks) {
        for (const auto delta : chunk.timeDeltas.items())
            times.push_back(timeNs = checkedSum(timeNs, nanosecondsOf(delta.real())));
        if (chunk.timeDeltas.items().empty())
            for (const auto stamp : chunk.profile["timestamps"].items())
                times.push_back(nanosecondsOf(stamp.real()));
    }
    for (auto& timeNs : times)
        timeNs = std::max<std::int64_t>(timeNs, 0);
    return times;
}

std::vector<StackId> sampleStacks(std::span<const Chunk> chunks, NodeTree& tree,
                                  DictionaryBuilder& builder, Batch& batch) {
    std::vector<StackId> stacks;
    Repairs undefined;
    for (const auto& chunk : chunks)
        for (const auto id : chunk.profile["samples"].items()) {
            const auto node = tree.find(id.integer());
            if (!node)
                undefined.note(stacks.size() + 1);
            stacks.push_back(node ? tree.stack(*node)
                                  : builder.intern(StackNode{{}, builder.frame(kUnknownFrame)}));
        }
    if (2 * undefined.count() > stacks.size())
        malformed("{} of its {} samples use a node that is never defined", undefined.count(),
                  stacks.size());
    undefined.report(batch, "sample", "its node is never defined, and is shown as (unknown)");
    return stacks;
}

/// Gives each sample one time. Those that lack one share what is left until the end.
void matchTimes(std::vector<std::int64_t>& times, std::size_t samples, std::int64_t endNs,
                Batch& batch) {
    if (times.empty() || times.size() == samples)
        return;
    addWarning(batch, fmt::format("it has {} samples and {} times; {}", samples, times.size(),
                                  times.size() > samples
                                      ? "the last times were ignored"
                                      : "the last samples were spread over the remaining time"));
    const auto latestNs = std::ranges::max(times);
    const auto gaps = static_cast<std::int64_t>(samples - std::min(samples, times.size())) + 1;
    const auto stepNs = std::max<std::int64_t>(endNs - latestNs, 0) / gaps;
    for (std::int64_t step = 1; step < gaps; ++step)
        times.push_back(latestNs + step * stepNs);
    times.resize(samples);
}

/// Line ticks only refine a profile, so an invalid one is skipped.
void addLineTicks(Profile& profile, const NodeTree& tree, DictionaryBuilder& builder) {
    const auto countIn = [](Json number) {
        const auto count = number.is(Json::Kind::Integer) ? number.integer() : 0;
        return std::in_range<std::uint32_t>(count) ? static_cast<std::uint32_t>(count) : 0;
    };
    const Fingerprints fingerprints(builder.dictionary());
    std::vector<LineTicks> all;
    for (std::size_t at = 0; at < tree.size(); ++at) {
        const auto positions = tree[at]["positionTicks"];
        if (!tree.usedStack(at) || !positions.is(Json::Kind::Array))
            continue;
        for (const auto position : positions.items())
            if (const auto ticks = countIn(position["ticks"]); ticks > 0)
                all.push_back(
                    {fingerprints.of(*tree.usedStack(at)), countIn(position["line"]), ticks});
    }
    if (!all.empty())
        setLineTicks(profile, builder, all);
}

Profile cpuProfile(const Recording& recording, NodeTree& tree, DictionaryBuilder& builder,
                   Batch& batch) {
    const auto startNs = std::max<std::int64_t>(recording.startNs, 0);
    const auto endNs = std::max(recording.endNs, startNs);
    const auto stacks = sampleStacks(recording.chunks, tree, builder, batch);
    auto times = sampleTimes(recording.chunks, startNs);
    matchTimes(times, stacks.size(), endNs, batch);

    auto profile = times.empty()
                       ? newProfile(builder, {{"samples", "count"}})
                       : newProfile(builder, {{"samples", "count"}, {"wall", "nanoseconds"}});
    profile.timeNs = startNs;
    profile.durationNs = endNs - startNs;
    times.resize(stacks.size());
    std::vector<std::size_t> order(stacks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t at) { return times[at]; });
    // A sample lasts until the next one in time.
    for (std::size_t at = 0; at < order.size(); ++at) {
        const auto timeNs = times[order[at]];
        const auto untilNs = at + 1 < order.size() ? times[order[at + 1]] : std::max(endNs, timeNs);
        addRow(profile, {.stack = stacks[order[at]], .timeNs = timeNs}, {1, untilNs - timeNs});
    }
    for (std::size_t at = 0; stacks.empty() && at < tree.size(); ++at)
        if (const auto hits = tree[at]["hitCount"].amount(); hits != 0)
            addRow(profile, {tree.stack(at)}, {hits});
    return profile;
}

Profile heapProfile(NodeTree& tree, DictionaryBuilder& builder) {
    auto profile = newProfile(builder, {{"inuse_space", "bytes"}});
    for (std::size_t at = 0; at < tree.size(); ++at)
        if (const auto size = tree[at]["selfSize"].amount(); size != 0)
            addRow(profile, {tree.stack(at)}, {size});
    return profile;
}

} // namespace

bool recognize(Json root) {
    const auto profile = profileIn(root);
    const auto first = profile["head"] ? profile["head"] : profile["nodes"].front();
    return first["callFrame"] || first["functionName"];
}

Recording recordingOf(Json profile) {
    // The nested form gives its start and end in seconds.
    const double scale = profile["head"] ? 1e6 : 1;
    return {{{profile, profile["timeDeltas"]}},
            nanosecondsOf(profile["startTime"].real() * scale),
            nanosecondsOf(profile["endTime"].real() * scale)};
}

Profile decode(const Recording& recording, DictionaryBuilder& builder, Batch& batch) {
    NodeTree tree(recording.chunks, builder);
    return cpuProfile(recording, tree, builder, batch);
}

void read(Json root, std::string_view, ReadContext& context) {
    const auto json = profileIn(root);
    const auto recording = recordingOf(json);
    DictionaryBuilder builder;
    NodeTree tree(recording.chunks, builder);
    Batch batch;
    if (json["head"]["selfSize"]) {
        batch.profiles.push_back(heapProfile(tree, builder));
    } else {
        batch.profiles.push_back(cpuProfile(recording, tree, builder, batch));
        addLineTicks(batch.profiles.back(), tree, builder);
    }
    batch.dictionary = builder.dictionary();
    context.emit("cpuprofile", std::move(batch));
}

} // namespace spanfire::formats::cpuprofile
