#include "model/query/samples/tree_by_key.h"

#include "model/base/units.h"
#include "model/query/samples/samples.h"
#include "model/query/selection/key_values.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace spanfire::query {
namespace {

constexpr std::size_t kMostKeyGroups = 1000;
constexpr std::size_t kMostNodesByKey = 8'000'000; ///< About 600 MB with its layout.

struct StacksOfValue {
    KeyValues::ValueId value = KeyValues::kMissing;
    double weight = 0;
    std::vector<std::pair<Node, Cost>> leaves;
};

/// The heaviest value first, and ties by their text.
std::vector<StacksOfValue> stacksByValue(const Dataset& data, const SampleSet& samples,
                                         KeyValues& values) {
    std::vector<StacksOfValue> all; // By value.
    absl::flat_hash_map<std::pair<KeyValues::ValueId, Node>, std::size_t> positions;
    for (const auto& group : samples.groups) {
        const auto& profile = data.profile(group.run.profile);
        const auto shared = values.of({data.sourcesOf(group.run.profile), profile.attributes,
                                       profile.scope, group.resource, group.span});
        auto rows = data.rowsOf(group.run);
        for (const auto& sample : samples.samplesOf(group)) {
            const auto own = values.in(rows.seek(sample.row).labels());
            const auto value = own != KeyValues::kMissing ? own : shared;
            all.resize(std::max<std::size_t>(all.size(), value + 1));
            auto& stacks = all[value];
            stacks.value = value;
            stacks.weight += std::abs(static_cast<double>(sample.cost.value));
            const auto [at, isNew] =
                positions.try_emplace({value, sample.node}, stacks.leaves.size());
            if (isNew)
                stacks.leaves.emplace_back(sample.node, Cost{});
            stacks.leaves[at->second].second += sample.cost;
        }
    }
    std::erase_if(all, [](const StacksOfValue& stacks) { return stacks.leaves.empty(); });
    std::ranges::sort(all, [&](const StacksOfValue& a, const StacksOfValue& b) {
        return a.weight != b.weight ? a.weight > b.weight
                                    : values.text(a.value) < values.text(b.value);
    });
    return all;
}

KeyGroup keyGroupOf(const std::string& key, const KeyValues& values, KeyValues::ValueId value) {
    if (value == KeyValues::kMissing)
        return {"no " + key, matcherFor(key, std::nullopt)};
    const auto& text = values.text(value);
    return {text.empty() ? "empty " + key : text, matcherFor(key, text)};
}

} // namespace

Matcher matcherFor(const std::string& key, const std::optional<std::string>& value) {
    return value ? Matcher{key, Matcher::Op::Equal, *value}
                 : Matcher{key, Matcher::Op::NotMatches, ".*"};
}

Result<TreeByKey> treeByKey(const Dataset& data, const SampleSet& samples, const std::string& key,
                            bool leavesFirst, std::stop_token stop) {
    KeyValues values(data, key);
    const auto all = stacksByValue(data, samples, values);
    std::vector<KeyGroup> groups;
    for (const auto& stacks : all | std::views::take(kMostKeyGroups))
        groups.push_back(keyGroupOf(key, values, stacks.value));
    if (all.size() > kMostKeyGroups)
        groups.push_back({countOf(std::ssize(all) - std::ssize(groups), "other value")});

    // The builder tells siblings apart by frame, so each group has one of its own until the end.
    CallTreeBuilder builder;
    for (std::uint32_t group = 0; group < groups.size(); ++group)
        builder.child(0, FrameId{group + 1});
    for (std::size_t at = 0; at < all.size(); ++at)
        for (const auto& [leaf, cost] : all[at].leaves) {
            if (stop.stop_requested())
                return cancelled();
            if (builder.tree().size() > kMostNodesByKey)
                return fail(Errc::TooLarge,
                            "Split by {}, these samples have too many different stacks to draw. "
                            "Select fewer of them.",
                            key);
            auto path = pathTo(samples.tree, leaf);
            if (leavesFirst)
                std::ranges::reverse(path);
            auto node = static_cast<Node>(std::min(at, kMostKeyGroups) + 1);
            for (const auto frame : path)
                node = builder.child(node, frame);
            builder.add(node, cost);
        }
    auto tree = std::move(builder).finish();
    std::fill_n(tree.frame.begin() + 1, groups.size(), FrameId{});
    return TreeByKey{std::move(tree), std::move(groups)};
}

} // namespace spanfire::query
