#include "model/layout/palette.h"

#include "model/base/memo.h"
#include "model/data/attributes.h"
#include "model/layout/frame_names.h"
#include "model/query/entities/entity_peers.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

namespace spanfire::layout {
namespace {

constexpr std::size_t kMostReadForColours = 50'000;

/// Always a light one: the deep ones are for when those run out.
Swatch swatchByName(std::string_view name) {
    return {static_cast<int>(hashBytes(name) % (Swatch::kCount / 2)) * 2};
}

/// 1 for the same colour, and 0 for two that nobody would confuse.
double likeness(Swatch one, Swatch other) {
    constexpr double kByDistance[] = {1, 0.12, 0.2, 0.03, 0.04};
    const auto distance = static_cast<std::size_t>(std::abs(one.index - other.index));
    return distance < std::size(kByDistance) ? kByDistance[distance] : 0;
}

} // namespace

/// Names, and how often each two of them are drawn side by side.
class Palette::Neighbours {
public:
    struct Name {
        std::string text;
        double seen = 0;
        std::map<std::size_t, double> beside;
    };

    static Neighbours ofServices(const query::Dataset& data);
    static Neighbours ofPackages(const query::Dataset& data);

    const std::vector<Name>& names() const { return names_; }

private:
    std::size_t idOf(std::string_view text) {
        const auto [known, isNew] = ids_.try_emplace(std::string(text), names_.size());
        if (isNew)
            names_.push_back({known->first});
        return known->second;
    }

    void join(std::size_t one, std::size_t other) {
        if (one == other)
            return;
        ++names_[one].beside[other];
        ++names_[other].beside[one];
    }

    std::vector<Name> names_;
    std::unordered_map<std::string, std::size_t> ids_;
};

/// In a timeline, a span touches its parent and the row above it. On the critical path and in the
/// map, it also touches the database or silent service that it calls.
Palette::Neighbours Palette::Neighbours::ofServices(const query::Dataset& data) {
    const auto& tree = data.spans();
    Neighbours found;
    std::vector<std::size_t> byResource(data.dictionary().count<data::ResourceId>());
    for (std::uint32_t at = 0; at < byResource.size(); ++at)
        byResource[at] = found.idOf(data::serviceName(data.dictionary(), data::ResourceId{at}));
    const auto serviceOf = [&](query::SpanIndex span) {
        return byResource[raw(tree[span].resource)];
    };
    const auto spans = tree.all();
    const auto reads = std::min(spans.size(), kMostReadForColours);
    for (std::size_t read = 0; read < reads; ++read) {
        // A fixed stride could meet the same span of every trace.
        const auto at = reads == spans.size() ? read : mixHash(1, read) % spans.size();
        const auto service = serviceOf(spans[at]);
        ++found.names_[service].seen;
        if (const auto parent = tree.parent(spans[at]); parent != query::kNoSpan) {
            found.join(service, serviceOf(parent));
            found.join(service, serviceOf(spans[at - 1]));
        }
        if (const auto& span = tree[spans[at]];
            span.kind == data::SpanKind::Client && tree.subtree(spans[at]).size() == 1) {
            const auto peer =
                found.idOf(query::peerOrStoreNamedBy(data.dictionary(), span.attributes));
            ++found.names_[peer].seen;
            found.join(service, peer);
        }
    }
    return found;
}

/// In a flame graph, a frame touches its caller and the caller's other callees.
Palette::Neighbours Palette::Neighbours::ofPackages(const query::Dataset& data) {
    const auto& dictionary = data.dictionary();
    Neighbours found;
    Memo<std::optional<std::size_t>> byFrame;
    Memo<std::optional<std::size_t>> lastCallee;
    const auto idOfFrame = [&](query::FrameId frame) {
        auto& id = byFrame[raw(frame)];
        if (!id)
            id = found.idOf(packageOf(data, frame));
        return *id;
    };
    const auto stacks = dictionary.count<data::StackId>();
    for (std::size_t at = 1; at < stacks; at += stacks / kMostReadForColours + 1) {
        const auto& node = dictionary[data::StackId{static_cast<std::uint32_t>(at)}];
        auto caller = node.parent == data::StackId{}
                          ? query::FrameId{}
                          : data.frames().of(dictionary[node.parent].location).back();
        for (const auto frame : data.frames().of(node.location)) {
            const auto package = idOfFrame(frame);
            ++found.names_[package].seen;
            if (caller != query::FrameId{})
                found.join(package, idOfFrame(caller));
            found.join(package, std::exchange(lastCallee[raw(caller)], package).value_or(package));
            caller = frame;
        }
    }
    return found;
}

Palette::Palette(const query::Dataset& data, const Palette& earlier) {
    assign(Neighbours::ofServices(data), earlier);
    assign(Neighbours::ofPackages(data), earlier);
}

/// Greedy graph colouring: each name in turn takes the colour that is least like its neighbours'.
void Palette::assign(const Neighbours& neighbours, const Palette& earlier) {
    const auto& names = neighbours.names();
    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t at) {
        return std::tuple(!earlier.swatches_.contains(names[at].text), -names[at].seen,
                          std::string_view(names[at].text));
    });
    std::vector<std::optional<Swatch>> chosen(names.size());
    std::array<int, Swatch::kCount> uses{};
    for (const auto at : order) {
        if (names[at].text.empty())
            continue;
        std::array<double, Swatch::kCount> touches{};
        for (const auto& [other, times] : names[at].beside)
            if (chosen[other])
                touches[chosen[other]->index] += 1 + 10 * times / std::max(names[at].seen, times);
        const auto wanted = earlier.of(names[at].text);
        const auto cost = [&](Swatch swatch) {
            double clash = 0;
            for (int other = 0; other < Swatch::kCount; ++other)
                clash += touches[other] * likeness(swatch, {other});
            return 4 * clash + 10 * touches[swatch.index] + 8 * (uses[swatch.index] > 0 ? 1 : 0) +
                   0.01 * uses[swatch.index] + (swatch.isDeep() ? 0.5 : 0);
        };
        auto best = wanted;
        const bool stays = earlier.swatches_.contains(names[at].text) && touches[best.index] == 0;
        for (int step = 1; step < Swatch::kCount && !stays; ++step)
            if (const Swatch next{(wanted.index + step) % Swatch::kCount}; cost(next) < cost(best))
                best = next;
        chosen[at] = swatches_.try_emplace(names[at].text, best).first->second;
        ++uses[chosen[at]->index];
    }
}

Swatch Palette::of(std::string_view name) const {
    const auto found = swatches_.find(name);
    return found == swatches_.end() ? swatchByName(name) : found->second;
}

} // namespace spanfire::layout
