#include "views/service_map/map_picture.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace spanfire::views {
namespace {

using analysis::ServiceMap;

constexpr std::size_t kMostMapNodes = 500;
constexpr std::size_t kMostMapCalls = 800;
constexpr std::size_t kMostLabelledCalls = 30;

/// Which of these to keep: those with errors first, and then the busiest.
template <class Item>
std::vector<bool> busiestOf(const std::vector<Item>& items, std::size_t most) {
    std::vector<std::size_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
        return std::pair(items[at].traffic.errors > 0, items[at].traffic.count);
    });
    std::vector<bool> kept(items.size());
    for (std::size_t rank = 0; rank < std::min(most, order.size()); ++rank)
        kept[order[rank]] = true;
    return kept;
}

MapPicture pictureOfBusiest(ServiceMap whole) {
    MapPicture picture;
    const auto keptNodes = busiestOf(whole.nodes, kMostMapNodes);
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < whole.nodes.size(); ++at) {
        places.push_back(picture.map.nodes.size());
        if (keptNodes[at])
            picture.map.nodes.push_back(std::move(whole.nodes[at]));
    }
    const auto allCalls = whole.calls.size();
    std::erase_if(whole.calls,
                  [&](const auto& call) { return !keptNodes[call.from] || !keptNodes[call.to]; });
    const auto keptCalls = busiestOf(whole.calls, kMostMapCalls);
    for (std::size_t at = 0; at < whole.calls.size(); ++at)
        if (auto& call = whole.calls[at]; keptCalls[at])
            picture.map.calls.push_back(
                {places[call.from], places[call.to], std::move(call.matchers), call.traffic});
    picture.nodesLeftOut = whole.nodes.size() - picture.map.nodes.size();
    picture.callsLeftOut = allCalls - picture.map.calls.size();
    return picture;
}

GraphShape shapeOf(const ServiceMap& map) {
    constexpr double kLinesPerLetter = 0.56;
    GraphShape shape;
    for (const auto& node : map.nodes)
        shape.nodes.emplace_back(
            std::clamp(kLinesPerLetter * static_cast<double>(node.label().size()) + 1, 9.4, 14.0),
            3.2);
    for (const auto& call : map.calls)
        shape.edges.emplace_back(call.from, call.to);
    if (map.calls.size() <= kMostLabelledCalls)
        shape.labelSize = {4.8, 2.4};
    return shape;
}

void markSelected(const ServiceMap& selected, MapPicture& picture) {
    std::set<std::string> nodes;
    std::set<std::pair<std::string, std::string>> calls;
    for (const auto& node : selected.nodes)
        nodes.insert(node.label());
    for (const auto& call : selected.calls)
        calls.emplace(selected.nodes[call.from].label(), selected.nodes[call.to].label());
    const auto& shown = picture.map.nodes;
    for (const auto& node : shown)
        picture.nodeIsSelected.push_back(nodes.contains(node.label()));
    for (const auto& call : picture.map.calls)
        picture.callIsSelected.push_back(
            calls.contains({shown[call.from].label(), shown[call.to].label()}));
}

} // namespace

std::vector<std::string> withoutSharedEnds(const std::vector<std::string>& names) {
    constexpr std::size_t kLeastKept = 2;
    constexpr std::size_t kShortestEnding = 3;
    constexpr std::size_t kLongestEnding = 40;
    const auto firstWord = [](std::string_view name) {
        return name.substr(0, name.find_first_of("-_./") + 1);
    };
    std::map<std::string_view, std::size_t> starts;
    std::map<std::string_view, std::size_t> endings;
    for (const std::string_view name : names) {
        ++starts[firstWord(name)];
        for (auto size = kShortestEnding; size <= std::min(name.size(), kLongestEnding); ++size)
            ++endings[name.substr(name.size() - size)];
    }
    const auto least = std::max<std::size_t>((names.size() + 1) / 2, 3);
    std::vector<std::string> shortened;
    for (std::string_view name : names) {
        if (const auto word = firstWord(name);
            starts[word] >= least && word.size() + kLeastKept <= name.size())
            name.remove_prefix(word.size());
        auto kept = kLeastKept;
        // An ending starts with a whole character: not with a continuation byte of UTF-8.
        while (kept < name.size() &&
               ((name[kept] & 0xC0) == 0x80 || endings[name.substr(kept)] < least))
            ++kept;
        shortened.emplace_back(name.substr(0, kept));
    }
    return shortened;
}

const std::vector<query::Matcher>& MapPicture::matchersOf(MapItem item) const {
    return item.kind == MapItem::Kind::Node ? map.nodes[item.at].matchers
                                            : map.calls[item.at].matchers;
}

const query::Traffic& MapPicture::trafficOf(MapItem item) const {
    return item.kind == MapItem::Kind::Node ? map.nodes[item.at].traffic
                                            : map.calls[item.at].traffic;
}

std::string MapPicture::nameOf(MapItem item) const {
    if (item.kind == MapItem::Kind::Node)
        return map.nodes[item.at].label();
    const auto& call = map.calls[item.at];
    return map.nodes[call.from].label() + " → " + map.nodes[call.to].label();
}

std::optional<MapItem> MapPicture::itemSelectedBy(const std::vector<query::Matcher>& where) const {
    std::optional<MapItem> best;
    const auto consider = [&](MapItem item) {
        const auto& matchers = matchersOf(item);
        const auto isSelected = [&](auto& each) { return std::ranges::count(where, each) > 0; };
        if ((!best || matchers.size() > matchersOf(*best).size()) &&
            std::ranges::all_of(matchers, isSelected))
            best = item;
    };
    for (std::size_t at = 0; at < map.nodes.size(); ++at)
        consider({MapItem::Kind::Node, at});
    for (std::size_t at = 0; at < map.calls.size(); ++at)
        consider({MapItem::Kind::Call, at});
    return best;
}

Result<std::shared_ptr<const GraphLayout>> MapLayouts::of(GraphShape shape, std::stop_token stop) {
    const std::scoped_lock lock(mutex_);
    if (last_ && last_->shape == shape)
        return last_;
    return layOutGraph(std::move(shape), stop).map([this](GraphLayout layout) {
        return last_ = std::make_shared<const GraphLayout>(std::move(layout));
    });
}

Result<MapPicture> mapPicture(const query::Dataset& data, const query::Selection& selection,
                              MapLayouts& layouts, std::stop_token stop) {
    const auto context = analysis::mapContext(selection);
    const auto whole = analysis::serviceMap(data, context, stop);
    SPANFIRE_TRY(whole);
    auto picture = pictureOfBusiest(*whole);
    if (picture.map.nodes.empty())
        return picture;
    const auto selected =
        selection == context ? whole : analysis::serviceMap(data, selection, stop);
    SPANFIRE_TRY(selected);
    markSelected(*selected, picture);
    std::vector<std::string> labels;
    labels.reserve(picture.map.nodes.size());
    for (const auto& node : picture.map.nodes)
        labels.push_back(node.label());
    picture.shortNames = withoutSharedEnds(labels);
    const auto layout = layouts.of(shapeOf(picture.map), stop);
    SPANFIRE_TRY(layout);
    picture.layout = *layout;
    return picture;
}

} // namespace spanfire::views
