#pragma once

#include "model/analysis/compare/ownership.h"
#include "model/analysis/compare/request_means.h"
#include "model/query/samples/call_tree.h"

#include <vector>

/// The statistical core of a diff. It knows stacks and requests, and nothing of workspaces.
namespace spanfire::analysis {

struct StackSample {
    query::Node node = 0;
    query::Cost cost;
};

/// One side's samples, request after request.
struct RequestSamples {
    std::vector<StackSample> samples;
    std::vector<std::size_t> bounds{0}; ///< Request i lies between entries i and i + 1.
};

/// What a node holds with its callees, on the basis of the diff.
struct NodeDiff {
    double base = 0;
    double next = 0;
    double noise = 0; ///< The variance that sampling alone gives the change.

    double change() const { return next - base; }
    NodeDiff& operator+=(const NodeDiff& more) {
        base += more.base;
        next += more.next;
        noise += more.noise;
        return *this;
    }
    NodeDiff& operator-=(const NodeDiff& less) {
        return *this += {-less.base, -less.next, -less.noise};
    }
};

/// A function with this share of the total is a root frame, such as `main` or an event loop.
inline constexpr double kNearlyAllCost = 0.9;

/// The sums of values, and of their variances, before they are divided by the exposure.
struct Counted {
    PerSide<double> value{};
    PerSide<double> variance{};

    void add(std::size_t side, const query::Cost& cost);
    Counted& operator+=(const Counted& more);
    /// How many samples of equal value would be as precise.
    double samples(std::size_t side) const {
        return variance[side] > 0 ? value[side] * value[side] / variance[side] : 0;
    }
    NodeDiff per(const PerSide<double>& exposure) const;
};

struct StackDiff {
    std::vector<Change> functions; ///< Inclusive, by frame id. Frame 0 is the total.
    std::vector<NodeDiff> nodes;
    std::vector<bool> outermost; ///< As `query::outermost` gives it.

    const Change& total() const { return functions[0]; }
    const Change& of(query::FrameId frame) const { return functions[raw(frame)]; }
};

/// Tests each function's cost per request against its variance from request to request. Of the
/// tree, which holds the stacks of both sides, only the shape counts.
Result<StackDiff> diffRequests(const query::CallTree& tree, const PerSide<RequestSamples>& sides,
                               const Mix& mix, double alpha, std::stop_token stop = {});

/// Tests against the noise of counting samples. Each side's values are divided by its `exposure`,
/// such as its length in seconds. The program's own functions get most of `alpha`.
StackDiff diffCounts(const query::CallTree& tree, const PerSide<std::vector<StackSample>>& sides,
                     const PerSide<double>& exposure, double alpha, const Ownership& ownership);

/// The same test for the sum of the samples alone.
Change compareCounts(const PerSide<std::vector<StackSample>>& sides,
                     const PerSide<double>& exposure, double alpha);

} // namespace spanfire::analysis
