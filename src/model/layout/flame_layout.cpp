#include "model/layout/flame_layout.h"

#include <algorithm>
#include <cmath>

namespace spanfire::layout {
namespace {

std::vector<double> magnitudes(const query::CallTree& tree) {
    std::vector<double> weights(tree.size());
    for (auto node = tree.size(); node-- > 0;) {
        weights[node] += std::abs(static_cast<double>(tree.self[node].value));
        if (node > 0)
            weights[tree.parent[node]] += weights[node];
    }
    return weights;
}

std::span<const FlameBox> boxesInRow(const FlameLayout& layout, std::size_t row) {
    if (row >= layout.rowCount())
        return {};
    return std::span(layout.boxes)
        .subspan(layout.rowStarts[row], layout.rowStarts[row + 1] - layout.rowStarts[row]);
}

} // namespace

std::size_t FlameLayout::rowOf(BoxIndex box) const {
    return std::ranges::upper_bound(rowStarts, box) - rowStarts.begin() - 1;
}

const query::KeyGroup* FlameLayout::groupOf(BoxIndex box) const {
    const auto node = boxes[box].node;
    return node >= 1 && node <= groups.size() ? &groups[node - 1] : nullptr;
}

std::string_view FlameLayout::labelOf(BoxIndex box, const query::Frames& frames) const {
    const auto* group = groupOf(box);
    return group ? group->label : frames.label(frameOf(box));
}

std::pair<BoxIndex, BoxIndex> FlameLayout::childrenOf(BoxIndex box) const {
    const auto found =
        std::ranges::equal_range(boxes.begin() + 1, boxes.end(), box, {}, &FlameBox::parent);
    return {found.begin() - boxes.begin(), found.end() - boxes.begin()};
}

std::optional<BoxIndex> FlameLayout::boxAt(std::size_t row, double x) const {
    const auto inRow = boxesInRow(*this, row);
    const auto found = std::ranges::upper_bound(inRow, x, {}, &FlameBox::end);
    if (found == inRow.end() || found->start > x)
        return std::nullopt;
    return &*found - boxes.data();
}

Result<FlameLayout> flameLayout(query::CallTree tree, const query::Frames& frames,
                                std::stop_token stop) {
    return flameLayout(std::make_shared<const query::CallTree>(std::move(tree)), frames, stop);
}

Result<FlameLayout> flameLayout(std::shared_ptr<const query::CallTree> tree,
                                const query::Frames& frames, std::stop_token stop) {
    FlameLayout layout{.tree = std::move(tree)};
    const auto weights = magnitudes(*layout.tree);
    if (weights[0] == 0)
        return layout;
    layout.hasNegatives =
        std::ranges::any_of(layout.tree->self, [](const auto& cost) { return cost.value < 0; });
    const auto before = [&](query::Node a, query::Node b) {
        if (weights[a] != weights[b])
            return weights[a] > weights[b];
        return std::pair(frames.label(layout.tree->frame[a]), a) <
               std::pair(frames.label(layout.tree->frame[b]), b);
    };
    const query::Children children(*layout.tree);
    auto& boxes = layout.boxes;
    boxes.reserve(layout.tree->size());
    // In the values' own unit until the end, where whole numbers add up exactly.
    boxes.push_back({.end = weights[0]});
    std::vector<query::Node> siblings;
    for (BoxIndex at = 0; at < boxes.size(); ++at) {
        if (at % 4096 == 0 && stop.stop_requested())
            return cancelled();
        if (at == layout.rowStarts.back())
            layout.rowStarts.push_back(boxes.size());
        const auto parent = boxes[at];
        const auto nodes = children.of(parent.node);
        siblings.assign(nodes.begin(), nodes.end());
        std::ranges::sort(siblings, before);
        auto start = parent.start;
        for (const auto node : siblings) {
            const auto end = std::min(start + weights[node], parent.end);
            if (weights[node] > 0)
                boxes.push_back({start, end, node, at});
            start = end;
        }
    }
    for (auto& box : boxes) {
        box.start /= weights[0];
        box.end /= weights[0];
    }
    return layout;
}

std::vector<FlamePiece> visiblePieces(const FlameLayout& layout, std::size_t row, double from,
                                      double to, double pixel) {
    const auto inRow = boxesInRow(layout, row);
    std::vector<FlamePiece> pieces;
    auto at = std::ranges::upper_bound(inRow, from, {}, &FlameBox::end);
    while (at != inRow.end() && at->start < to) {
        FlamePiece piece{at->start, at->end, static_cast<BoxIndex>(&*at - layout.boxes.data()),
                         at->width() < pixel};
        ++at;
        if (piece.merged) {
            // Only the last box that starts within this pixel can be a wide one.
            auto next = std::ranges::lower_bound(at, inRow.end(), piece.start + pixel, {},
                                                 &FlameBox::start);
            if (next != at && (next - 1)->width() >= pixel)
                --next;
            at = next;
            piece.end = (at - 1)->end;
        }
        if (piece.merged && !pieces.empty() && pieces.back().merged &&
            piece.start - pieces.back().end < pixel)
            pieces.back().end = piece.end;
        else
            pieces.push_back(piece);
    }
    return pieces;
}

std::vector<std::string> pathNames(const FlameLayout& layout, const query::Frames& frames,
                                   BoxIndex box) {
    std::vector<std::string> names;
    for (; box != 0; box = layout.boxes[box].parent)
        names.emplace_back(layout.labelOf(box, frames));
    std::ranges::reverse(names);
    return names;
}

std::vector<std::string> callPath(const FlameLayout& layout, const query::Frames& frames,
                                  BoxIndex box) {
    auto names = pathNames(layout, frames, box);
    if (!layout.groups.empty() && !names.empty())
        names.erase(names.begin());
    return names;
}

std::optional<BoxIndex> findPath(const FlameLayout& layout, const query::Frames& frames,
                                 std::span<const std::string> path) {
    if (layout.boxes.empty())
        return std::nullopt;
    std::vector<BoxIndex> reached{0};
    for (auto [group, end] = layout.childrenOf(0); !layout.groups.empty() && group < end; ++group)
        reached.push_back(group);
    for (const auto& name : path) {
        const auto frame = frames.find(name);
        std::vector<BoxIndex> next;
        for (const auto box : reached)
            for (auto [child, end] = layout.childrenOf(box); child < end; ++child)
                if (layout.groupOf(child) ? layout.groupOf(child)->label == name
                                          : layout.frameOf(child) == frame ||
                                                frames.name(layout.frameOf(child)) == name)
                    next.push_back(child);
        if (next.empty())
            return std::nullopt;
        reached = std::move(next);
    }
    return reached.front();
}

} // namespace spanfire::layout
