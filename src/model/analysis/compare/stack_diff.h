#pragma once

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
};

struct StackDiff {
    std::vector<Change> functions; ///< Inclusive, by frame id. Frame 0 is the total.
    std::vector<NodeDiff> nodes;
    std::vector<bool> outermost; ///< As `query::outermost` gives it.

    const Change& total() const { return functions[0]; }
    const Change& of(query::FrameId frame) const { return functions[raw(frame)]; }
    /// The size below which a change does not matter.
    double floor() const;
};

/// Tests each function's cost per request against its variance from request to request. Of the
/// tree, which holds the stacks of both sides, only the shape counts.
Result<StackDiff> diffRequests(const query::CallTree& tree, const PerSide<RequestSamples>& sides,
                               const Mix& mix, double alpha, std::stop_token stop = {});

/// Tests against the noise of counting samples. Each side's values are divided by its `exposure`,
/// such as its length in seconds.
StackDiff diffCounts(const query::CallTree& tree, const PerSide<std::vector<StackSample>>& sides,
                     const PerSide<double>& exposure, double alpha);

/// The same test for the sum of the samples alone.
Change compareCounts(const PerSide<std::vector<StackSample>>& sides,
                     const PerSide<double>& exposure, double alpha);

} // namespace spanfire::analysis
