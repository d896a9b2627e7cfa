#include "model/query/samples/call_tree.h"

#include "model/base/memo.h"

#include <algorithm>
#include <numeric>

namespace spanfire::query {
namespace {

std::uint64_t magnitude(std::int64_t value) {
    return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

/// Adds the path from a node up to the root, upside down.
void addReversed(CallTreeBuilder& builder, const CallTree& tree, Node node, const Cost& cost) {
    Node at = 0;
    for (; node != 0; node = tree.parent[node])
        at = builder.child(at, tree.frame[node]);
    builder.add(at, cost);
}

} // namespace

Node CallTreeBuilder::child(Node parent, FrameId frame) {
    // Most children are stored right after their parent. They are looked for there first, and so
    // need no entry in the hash index.
    const auto next = parent + 1;
    const auto added = static_cast<Node>(tree_.size());
    if (next != added) {
        const auto matches = [&](Node node) {
            return tree_.parent[node] == parent && tree_.frame[node] == frame;
        };
        if (matches(next))
            return next;
        const auto hash = mixHash(0, std::uint64_t{parent} << 32 | raw(frame));
        if (const auto found = children_.find(hash, matches))
            return *found;
        children_.insert(hash, added);
    }
    tree_.parent.push_back(parent);
    tree_.frame.push_back(frame);
    tree_.self.emplace_back();
    return added;
}

void CallTreeBuilder::reserve(std::size_t nodes) {
    tree_.parent.reserve(nodes);
    tree_.frame.reserve(nodes);
    tree_.self.reserve(nodes);
}

CallTree CallTreeBuilder::finish() && {
    tree_.total = tree_.self;
    for (auto node = tree_.size(); node-- > 1;)
        tree_.total[tree_.parent[node]] += tree_.total[node];
    return std::move(tree_);
}

Children::Children(const CallTree& tree) : nodes_(tree.size() - 1), bounds_(tree.size() + 2) {
    for (Node node = 1; node < tree.size(); ++node)
        ++bounds_[tree.parent[node] + 2];
    std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin());
    for (Node node = 1; node < tree.size(); ++node)
        nodes_[bounds_[tree.parent[node] + 1]++] = node;
}

std::vector<FrameId> pathTo(const CallTree& tree, Node node) {
    std::vector<FrameId> path;
    for (; node != 0; node = tree.parent[node])
        path.push_back(tree.frame[node]);
    std::ranges::reverse(path);
    return path;
}

std::vector<bool> outermost(const CallTree& tree) {
    // Numbered depth first, a subtree is a range, and a frame's outermost nodes do not overlap.
    std::vector<std::uint32_t> sizes(tree.size(), 1);
    for (auto node = tree.size(); node-- > 1;)
        sizes[tree.parent[node]] += sizes[node];
    std::vector<Node> inOrder(tree.size());
    std::vector<std::uint32_t> nextChildAt(tree.size(), 1);
    for (Node node = 1; node < tree.size(); ++node) {
        auto& next = nextChildAt[tree.parent[node]];
        inOrder[next] = node;
        nextChildAt[node] = next + 1;
        next += sizes[node];
    }
    std::vector<bool> isOutermost(tree.size());
    std::vector<std::uint32_t> coveredUntil(raw(std::ranges::max(tree.frame)) + 1);
    for (std::uint32_t at = 0; at < tree.size(); ++at) {
        const auto node = inOrder[at];
        if (auto& until = coveredUntil[raw(tree.frame[node])]; at >= until) {
            until = at + sizes[node];
            isOutermost[node] = true;
        }
    }
    return isOutermost;
}

std::vector<FunctionRow> functionRows(const CallTree& tree, const Frames& frames, Rank rank) {
    const auto isOutermost = outermost(tree);
    std::vector<FunctionRow> rows;
    Memo<std::uint32_t> rowOf; // From 1.
    for (Node node = 1; node < tree.size(); ++node) {
        auto& position = rowOf[raw(tree.frame[node])];
        if (position == 0) {
            rows.push_back({tree.frame[node]});
            position = static_cast<std::uint32_t>(rows.size());
        }
        auto& row = rows[position - 1];
        row.self += tree.self[node];
        if (isOutermost[node])
            row.total += tree.total[node];
    }
    return ranked(std::move(rows), frames, rank);
}

std::vector<FunctionRow> ranked(std::vector<FunctionRow> rows, const Frames& frames, Rank rank) {
    std::erase_if(rows, [](auto& row) { return row.self.value == 0 && row.total.value == 0; });
    const auto weight = [rank](const FunctionRow& row) {
        return magnitude(rank == Rank::BySelf ? row.self.value : row.total.value);
    };
    std::ranges::sort(rows, [&](const FunctionRow& a, const FunctionRow& b) {
        return weight(a) != weight(b) ? weight(a) > weight(b)
                                      : frames.label(a.frame) < frames.label(b.frame);
    });
    return rows;
}

Result<CallTree> inverted(const CallTree& tree, std::stop_token stop) {
    CallTreeBuilder builder;
    for (Node node = 0; node < tree.size(); ++node) {
        if (node % 4096 == 0 && stop.stop_requested())
            return cancelled();
        if (tree.self[node] != Cost{})
            addReversed(builder, tree, node, tree.self[node]);
    }
    return std::move(builder).finish();
}

CallTree callersOf(const CallTree& tree, FrameId function) {
    const auto isOutermost = outermost(tree);
    CallTreeBuilder builder;
    for (Node node = 1; node < tree.size(); ++node)
        if (tree.frame[node] == function && isOutermost[node])
            addReversed(builder, tree, node, tree.total[node]);
    return std::move(builder).finish();
}

CallTree calleesOf(const CallTree& tree, FrameId function) {
    CallTreeBuilder builder;
    std::vector<Node> copyOf(tree.size()); // The root, for nodes that are not under the function.
    for (Node node = 1; node < tree.size(); ++node) {
        const auto above = copyOf[tree.parent[node]];
        if (above == 0 && tree.frame[node] != function)
            continue;
        copyOf[node] = builder.child(above, tree.frame[node]);
        builder.add(copyOf[node], tree.self[node]);
    }
    return std::move(builder).finish();
}

} // namespace spanfire::query
