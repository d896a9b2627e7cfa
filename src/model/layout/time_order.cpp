#include "model/layout/time_order.h"

#include "model/data/attributes.h"

#include <algorithm>
#include <tuple>

namespace spanfire::layout {
namespace {

/// About 400 MB; time order is for looking at a short stretch.
constexpr std::size_t kMaxTimeOrderNodes = 5'000'000;

struct Moment {
    data::ResourceId resource{};
    std::uint64_t thread = 0;
    std::int64_t timeNs = 0;
    const query::Sample* sample = nullptr;
};

std::uint64_t threadOf(const data::Dictionary& dictionary, data::AttributesId labels) {
    for (const auto* key : {"thread.id", "thread id", "tid", "thread.name", "thread name"})
        if (const auto* found = data::findAttribute(dictionary, labels, key))
            return mixHash(raw(found->value.text), found->value.number);
    return 0;
}

std::vector<Moment> momentsOf(const query::Dataset& data, const query::SampleSet& set) {
    std::vector<Moment> moments;
    moments.reserve(set.samples.size());
    for (const auto& group : set.groups) {
        auto rows = data.rowsOf(group.run);
        for (const auto& sample : set.samplesOf(group))
            moments.push_back({group.resource,
                               threadOf(data.dictionary(), rows.seek(sample.row).labels()),
                               query::sampleTimeNs(data, group, sample), &sample});
    }
    std::ranges::stable_sort(moments, {}, [](const Moment& moment) {
        return std::tie(moment.resource, moment.thread, moment.timeNs);
    });
    return moments;
}

query::Node appendNode(query::CallTree& tree, query::Node parent, query::FrameId frame) {
    tree.parent.push_back(parent);
    tree.frame.push_back(frame);
    tree.self.emplace_back();
    return tree.size() - 1;
}

} // namespace

Result<query::CallTree> timeOrderTree(const query::Dataset& data, const query::SampleSet& set,
                                      std::stop_token stop) {
    if (std::ranges::none_of(set.groups, [&](const query::SampleGroup& group) {
            return data.types().facts(group.run.profile).timed;
        }))
        return fail(Errc::Unsupported, "These samples carry no timestamps, so they have no order.");
    query::CallTree tree;
    std::vector<query::Node> open{0}; // The previous sample's nodes, from the root.
    std::vector<query::FrameId> path;
    for (const auto& moment : momentsOf(data, set)) {
        if (stop.stop_requested())
            return cancelled();
        if (tree.size() > kMaxTimeOrderNodes)
            return fail(Errc::TooLarge, "Too many samples to show one by one. Select a span or a "
                                        "shorter time range.");
        path = query::pathTo(set.tree, moment.sample->node);
        path.emplace_back(); // A gap keeps the leaf's own time in its place among its callees.
        std::size_t shared = 0;
        while (shared < path.size() && shared + 1 < open.size() &&
               tree.frame[open[shared + 1]] == path[shared])
            ++shared;
        open.resize(shared + 1);
        for (; shared < path.size(); ++shared)
            open.push_back(appendNode(tree, open.back(), path[shared]));
        tree.self[open.back()] += moment.sample->cost;
    }
    tree.total = tree.self;
    for (auto node = tree.size(); node-- > 1;)
        tree.total[tree.parent[node]] += tree.total[node];
    return tree;
}

} // namespace spanfire::layout
