#include "model/formats/cpuprofile/cpuprofile.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace spanfire::formats::cpuprofile {
namespace {

using namespace data;

constexpr double kMicrosecondNs = 1e3;

/// The debugging protocol returns a profile inside an object.
Json profileIn(Json root) {
    return root["profile"] ? root["profile"] : root;
}

/// The call tree, which is a list of nodes with ids, or nested under "head".
class NodeTree {
public:
    NodeTree(Json profile, DictionaryBuilder& builder) : builder_(builder) {
        for (const auto node : profile["nodes"].items())
            nodes_.push_back({node});
        if (profile["head"])
            nodes_.push_back({profile["head"]});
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

    std::size_t find(std::int64_t id) const {
        const auto found = byId_.find(id);
        if (found == byId_.end())
            malformed("node {} is used but never defined", id);
        return found->second;
    }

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
        if (node["parent"] && byId_.contains(node["parent"].integer()))
            nodes_[at].parent = find(node["parent"].integer());
        for (const auto child : node["children"].items())
            if (!child.is(Json::Kind::Object))
                nodes_[find(child.integer())].parent = at;
    }

    LocationId location(Json frame) {
        const auto url = frame["url"].text();
        // Counted from 0 in a call frame, and from 1 in the old nested form.
        const auto line = std::max<std::int64_t>(
            checkedSum(frame["lineNumber"].integer(), frame["children"] ? 0 : 1), 0);
        std::string name(trim(frame["functionName"].text()));
        // Functions are told apart by name, and most of JavaScript's have none.
        if (name.empty() || name == "(anonymous)" || name == "(anonymous function)")
            name =
                url.empty() ? "(anonymous)" : fmt::format("(anonymous {}:{})", baseName(url), line);
        return builder_.frame(name, url, url.empty() ? 0 : line);
    }

    DictionaryBuilder& builder_;
    std::vector<Node> nodes_;
    absl::flat_hash_map<std::int64_t, std::size_t> byId_;
};

/// Whole microseconds are exact, also where a double would not hold the nanoseconds.
std::int64_t nanosecondsOf(double microseconds) {
    const auto whole = checkedRound(microseconds);
    return checkedSum(checkedProduct(whole, 1000),
                      checkedRound((microseconds - static_cast<double>(whole)) * kMicrosecondNs));
}

/// Never decreasing, although V8's clock sometimes steps back.
std::vector<std::int64_t> sampleTimes(Json json, std::int64_t startNs) {
    std::vector<std::int64_t> times;
    for (auto timeNs = startNs; const auto delta : json["timeDeltas"].items())
        times.push_back(timeNs = checkedSum(timeNs, nanosecondsOf(delta.real())));
    if (times.empty())
        for (const auto stamp : json["timestamps"].items())
            times.push_back(nanosecondsOf(stamp.real()));
    for (std::int64_t latest = 0; auto& timeNs : times)
        timeNs = latest = std::max(latest, timeNs);
    return times;
}

Profile cpuProfile(Json json, NodeTree& tree, DictionaryBuilder& builder) {
    // The nested form gives its start and end in seconds.
    const double scale = json["head"] ? 1e6 : 1;
    const auto startNs = std::max<std::int64_t>(nanosecondsOf(json["startTime"].real() * scale), 0);
    const auto endNs = std::max(nanosecondsOf(json["endTime"].real() * scale), startNs);
    const auto times = sampleTimes(json, startNs);
    std::vector<StackId> stacks;
    for (const auto id : json["samples"].items())
        stacks.push_back(tree.stack(tree.find(id.integer())));
    if (!times.empty() && times.size() != stacks.size())
        malformed("it has {} samples and {} times", stacks.size(), times.size());

    auto profile = times.empty()
                       ? newProfile(builder, {{"samples", "count"}})
                       : newProfile(builder, {{"samples", "count"}, {"wall", "nanoseconds"}});
    profile.timeNs = startNs;
    profile.durationNs = endNs - startNs;
    // A sample lasts until the next one.
    for (std::size_t at = 0; at < stacks.size(); ++at) {
        const auto timeNs = times.empty() ? 0 : times[at];
        const auto untilNs = at + 1 < times.size() ? times[at + 1] : std::max(endNs, timeNs);
        addRow(profile, {.stack = stacks[at], .timeNs = timeNs}, {1, untilNs - timeNs});
    }
    for (std::size_t at = 0; stacks.empty() && at < tree.size(); ++at)
        if (const auto hits = tree[at]["hitCount"].integer(); hits != 0)
            addRow(profile, {tree.stack(at)}, {hits});
    return profile;
}

Profile heapProfile(NodeTree& tree, DictionaryBuilder& builder) {
    auto profile = newProfile(builder, {{"inuse_space", "bytes"}});
    for (std::size_t at = 0; at < tree.size(); ++at)
        if (const auto size = tree[at]["selfSize"].integer(); size != 0)
            addRow(profile, {tree.stack(at)}, {size});
    return profile;
}

} // namespace

bool recognize(Json root) {
    const auto profile = profileIn(root);
    const auto first = profile["head"] ? profile["head"] : profile["nodes"].front();
    return first["callFrame"] || first["functionName"];
}

void read(Json root, std::string_view, ReadContext& context) {
    const auto json = profileIn(root);
    DictionaryBuilder builder;
    NodeTree tree(json, builder);
    auto profile =
        json["head"]["selfSize"] ? heapProfile(tree, builder) : cpuProfile(json, tree, builder);
    context.emit("cpuprofile", batchOf(builder, std::move(profile)));
}

} // namespace spanfire::formats::cpuprofile
