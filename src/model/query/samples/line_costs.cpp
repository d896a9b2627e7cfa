#include "model/query/samples/line_costs.h"

#include "model/query/samples/tick_shares.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace spanfire::query {
namespace {

using SourcePlace = std::pair<std::string_view, std::int64_t>;

struct PlaceOnStack {
    SourcePlace place;
    FrameId function{};
    std::int64_t functionStart = 0;
};

/// The wanted functions' distinct places on the stack, the innermost first.
std::vector<PlaceOnStack> placesOnStack(const Dataset& data, data::StackId stack,
                                        const std::vector<bool>& wanted) {
    const auto& dictionary = data.dictionary();
    std::vector<PlaceOnStack> places;
    for (; stack != data::StackId{}; stack = dictionary[stack].parent) {
        const auto location = dictionary[stack].location;
        const auto frames = data.frames().of(location);
        const auto lines = dictionary[dictionary[location].lines];
        for (std::size_t at = 0; at < std::min(lines.size(), frames.size()); ++at) {
            const auto frame = frames[frames.size() - 1 - at];
            if (!wanted[raw(frame)])
                continue;
            const SourcePlace place(dictionary[dictionary[lines[at].function].file],
                                    lines[at].line);
            if (std::ranges::find(places, place, &PlaceOnStack::place) == places.end())
                places.push_back({place, frame, dictionary[lines[at].function].startLine});
        }
    }
    return places;
}

/// By stack, and by profile too where that has ticks of its own. A sum's frame is the stack's leaf,
/// if that is wanted.
using SumsByStack =
    absl::flat_hash_map<std::pair<data::StackId, std::optional<std::uint32_t>>, FunctionRow>;

SumsByStack sumsByStack(const Dataset& data, const SampleSet& samples,
                        const std::vector<bool>& wanted, const TickShares& ticks) {
    const auto& tree = samples.tree;
    std::vector<bool> under(tree.size());
    for (Node node = 1; node < tree.size(); ++node)
        under[node] = under[tree.parent[node]] || wanted[raw(tree.frame[node])];
    SumsByStack sums;
    for (const auto& group : samples.groups) {
        const auto profile = group.run.profile;
        const auto ticked = ticks.has(profile) ? std::optional(profile) : std::nullopt;
        for (const auto& sample : samples.samplesOf(group)) {
            if (!under[sample.node])
                continue;
            auto& sum = sums[{data.rowsOf(group.run).seek(sample.row).stack(), ticked}];
            sum.total += sample.cost;
            if (wanted[raw(tree.frame[sample.node])]) {
                sum.frame = tree.frame[sample.node];
                sum.self += sample.cost;
            }
        }
    }
    return sums;
}

} // namespace

Result<FunctionCosts> lineCosts(const Dataset& data, const SampleSet& samples, FrameId function,
                                std::stop_token stop) {
    std::vector<bool> wanted(data.frames().size());
    wanted[raw(function)] = true;
    return lineCosts(data, samples, wanted, stop);
}

Result<FunctionCosts> lineCosts(const Dataset& data, const SampleSet& samples,
                                const std::vector<bool>& wanted, std::stop_token stop) {
    FunctionCosts costs;
    TickShares ticks(data);
    std::map<SourcePlace, LineCost> byPlace;
    const auto add = [&](const PlaceOnStack& at, const Cost& self, const Cost& total) {
        auto& row = byPlace[at.place];
        // Whatever the order of the stacks.
        if (std::tie(at.function, at.functionStart) > std::tie(row.function, row.functionStart)) {
            row.function = at.function;
            row.functionStart = at.functionStart;
        }
        row.self += self;
        row.total += total;
    };
    for (const auto& [key, sum] : sumsByStack(data, samples, wanted, ticks)) {
        if (stop.stop_requested())
            return cancelled();
        const auto& [stack, ticked] = key;
        costs.self += sum.self;
        costs.total += sum.total;
        costs.byTicks |= ticked.has_value();
        const auto places = placesOnStack(data, stack, wanted);
        if (places.empty() || (ticked && sum.self == Cost{}))
            continue;
        const auto ofLeaf = std::ranges::find(places, sum.frame, &PlaceOnStack::function);
        const auto& leaf = ofLeaf != places.end() ? *ofLeaf : places.front();
        if (!ticked) {
            for (const auto& place : places)
                add(place, {}, sum.total);
            add(leaf, sum.self, {});
            continue;
        }
        // In a profile with ticks, a frame's line is only where its function starts, so that line
        // gets only the cost that no ticks account for.
        std::vector<TickShares::Share> shares;
        if (data.frames().of(data.dictionary()[stack].location).back() == sum.frame)
            shares = ticks.divide(*ticked, stack, sum.self);
        if (shares.empty())
            shares.push_back({leaf.place.second, sum.self});
        for (const auto& [line, cost] : shares)
            add({{leaf.place.first, line}, leaf.function, leaf.functionStart}, cost, cost);
    }
    for (const auto& [place, sum] : byPlace)
        costs.lines.push_back({std::string(place.first), place.second, sum.self, sum.total,
                               sum.function, sum.functionStart});
    return costs;
}

} // namespace spanfire::query
