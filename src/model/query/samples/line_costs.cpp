#include "model/query/samples/line_costs.h"

#include "model/query/samples/tick_shares.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace spanfire::query {
namespace {

using SourcePlace = std::pair<std::string_view, std::int64_t>;

/// The function's distinct places on the stack, the innermost first.
std::vector<SourcePlace> placesOnStack(const Dataset& data, data::StackId stack, FrameId function) {
    const auto& dictionary = data.dictionary();
    std::vector<SourcePlace> places;
    for (; stack != data::StackId{}; stack = dictionary[stack].parent) {
        const auto location = dictionary[stack].location;
        const auto frames = data.frames().of(location);
        const auto lines = dictionary[dictionary[location].lines];
        for (std::size_t at = 0; at < std::min(lines.size(), frames.size()); ++at) {
            if (frames[frames.size() - 1 - at] != function)
                continue;
            const SourcePlace place(dictionary[dictionary[lines[at].function].file],
                                    lines[at].line);
            if (std::ranges::find(places, place) == places.end())
                places.push_back(place);
        }
    }
    return places;
}

} // namespace

Result<FunctionCosts> lineCosts(const Dataset& data, const SampleSet& samples, FrameId function,
                                std::stop_token stop) {
    const auto& tree = samples.tree;
    std::vector<bool> under(tree.size());
    for (Node node = 1; node < tree.size(); ++node)
        under[node] = under[tree.parent[node]] || tree.frame[node] == function;

    FunctionCosts costs;
    // By stack, and by profile too where that has ticks of its own.
    absl::flat_hash_map<std::pair<data::StackId, std::optional<std::uint32_t>>, FunctionRow>
        byStack;
    TickShares ticks(data);
    for (const auto& group : samples.groups) {
        const auto profile = group.run.profile;
        const auto ticked = ticks.has(profile) ? std::optional(profile) : std::nullopt;
        for (const auto& sample : samples.samplesOf(group)) {
            if (!under[sample.node])
                continue;
            auto& sum = byStack[{data.rowsOf(group.run).seek(sample.row).stack(), ticked}];
            sum.total += sample.cost;
            if (tree.frame[sample.node] == function)
                sum.self += sample.cost;
        }
    }
    const auto& dictionary = data.dictionary();
    std::map<SourcePlace, FunctionRow> byPlace;
    for (const auto& [key, sum] : byStack) {
        if (stop.stop_requested())
            return cancelled();
        const auto& [stack, ticked] = key;
        costs.self += sum.self;
        costs.total += sum.total;
        costs.byTicks |= ticked.has_value();
        const auto places = placesOnStack(data, stack, function);
        if (places.empty() || (ticked && sum.self == Cost{}))
            continue;
        if (!ticked) {
            for (const auto& place : places)
                byPlace[place].total += sum.total;
            byPlace[places.front()].self += sum.self;
            continue;
        }
        // In a profile with ticks, a frame's line is only where its function starts, so that line
        // gets only the cost that no ticks account for.
        const auto& [file, firstLine] = places.front();
        std::vector<TickShares::Share> shares;
        if (data.frames().of(dictionary[stack].location).back() == function)
            shares = ticks.divide(*ticked, stack, sum.self);
        if (shares.empty())
            shares.push_back({firstLine, sum.self});
        for (const auto& [line, cost] : shares) {
            byPlace[{file, line}].self += cost;
            byPlace[{file, line}].total += cost;
        }
    }
    for (const auto& [place, sum] : byPlace)
        costs.lines.push_back({std::string(place.first), place.second, sum.self, sum.total});
    return costs;
}

} // namespace spanfire::query
