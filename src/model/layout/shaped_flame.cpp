#include "model/layout/shaped_flame.h"

#include <cmath>

namespace spanfire::layout {

Result<FlameLayout> shapedFlame(const query::Dataset& data,
                                const std::shared_ptr<const query::SampleSet>& samples,
                                const FlameShape& shape, std::stop_token stop) {
    const auto layOut = [&](auto tree) {
        return flameLayout(std::move(tree), data.frames(), stop);
    };
    if (!shape.firstRowKey.empty()) {
        auto split = query::treeByKey(data, *samples, shape.firstRowKey, shape.inverted, stop);
        SPANFIRE_TRY(split);
        auto layout = layOut(std::move(split->tree));
        if (layout)
            layout->groups = std::move(split->groups);
        return layout;
    }
    if (shape.inverted)
        return query::inverted(samples->tree, stop).and_then(layOut);
    return layOut(std::shared_ptr<const query::CallTree>(samples, &samples->tree));
}

std::vector<std::string> heaviestPathTo(const query::CallTree& tree, const query::Frames& frames,
                                        query::FrameId function) {
    const auto weightOf = [&](query::Node node) {
        return std::abs(static_cast<double>(tree.total[node].value));
    };
    query::Node heaviest = 0;
    for (query::Node node = 1; node < tree.size(); ++node)
        if (tree.frame[node] == function && (heaviest == 0 || weightOf(node) > weightOf(heaviest)))
            heaviest = node;
    std::vector<std::string> labels;
    for (const auto frame : query::pathTo(tree, heaviest))
        labels.emplace_back(frames.label(frame));
    return labels;
}

} // namespace spanfire::layout
