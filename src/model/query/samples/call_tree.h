#pragma once

#include "model/base/hash_index.h"
#include "model/base/result.h"
#include "model/query/samples/frames.h"

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

namespace spanfire::query {

/// Adds with wraparound. `selectSamples` refuses samples whose sum would not fit, so no part of
/// that sum wraps. A running sum may wrap, but the difference of two is still right.
constexpr std::int64_t wrappingAdd(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// A value in the sample type's unit, and the number of samples behind it.
struct Cost {
    std::int64_t value = 0;
    std::int64_t samples = 0;

    Cost& operator+=(const Cost& more) {
        value = wrappingAdd(value, more.value);
        samples = wrappingAdd(samples, more.samples);
        return *this;
    }
    bool operator==(const Cost&) const = default;
};

/// A position in a call tree's columns.
using Node = std::uint32_t;

/// Stacks joined where they start alike. The root, node 0, holds the cost of empty stacks. A
/// child's number is above its parent's, so a plain loop visits the tree. Siblings are in no set
/// order.
///
/// Samples of value 10 at main;parse, main;price and (twice) main;price;tax give these columns, of
/// whose costs only the values are shown. A total is the node's self plus its children's totals.
///
///     node  parent  frame  self  total
///     0     0       all    0     40
///     1     0       main   0     40
///     2     1       parse  10    10
///     3     1       price  10    30
///     4     3       tax    20    20
struct CallTree {
    std::vector<Node> parent{0};
    std::vector<FrameId> frame{FrameId{}};
    std::vector<Cost> self{Cost{}};
    std::vector<Cost> total{Cost{}};

    std::size_t size() const { return parent.size(); }
};

class CallTreeBuilder {
public:
    /// Finds or adds the parent's child for this frame.
    Node child(Node parent, FrameId frame);
    void add(Node node, const Cost& cost) { tree_.self[node] += cost; }
    void reserve(std::size_t nodes);
    /// Its totals are not filled in yet.
    const CallTree& tree() const { return tree_; }
    CallTree finish() &&;

private:
    CallTree tree_;
    HashIndex children_;
};

/// Each node's children.
class Children {
public:
    explicit Children(const CallTree& tree);
    std::span<const Node> of(Node node) const {
        return std::span(nodes_).subspan(bounds_[node], bounds_[node + 1] - bounds_[node]);
    }

private:
    std::vector<Node> nodes_;
    std::vector<std::uint32_t> bounds_;
};

/// Root first, without the root itself.
std::vector<FrameId> pathTo(const CallTree& tree, Node node);

/// For each node, whether no ancestor has its frame. The totals of these nodes add up to a
/// function's total, however it recurs.
std::vector<bool> outermost(const CallTree& tree);

struct FunctionRow {
    FrameId frame{};
    Cost self;
    Cost total; ///< Counts a sample once, however often the function recurs.
};

enum class Rank { BySelf, ByTotal };

/// Every function in the tree, the largest magnitude first and ties by name.
std::vector<FunctionRow> functionRows(const CallTree& tree, const Frames& frames,
                                      Rank rank = Rank::BySelf);
/// Sorts the rows as `functionRows` does, and drops those that cost nothing.
std::vector<FunctionRow> ranked(std::vector<FunctionRow> rows, const Frames& frames, Rank rank);

/// Leaves at the top, with their callers below them.
Result<CallTree> inverted(const CallTree& tree, std::stop_token stop = {});

/// The two halves of a sandwich. In each the root has one child, the function, with its total.
CallTree callersOf(const CallTree& tree, FrameId function);
CallTree calleesOf(const CallTree& tree, FrameId function);

} // namespace spanfire::query
