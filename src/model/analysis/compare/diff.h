#pragma once

#include "model/analysis/compare/sides.h"
#include "model/analysis/compare/stack_diff.h"
#include "model/analysis/compare/traits.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::analysis {

struct DiffOptions {
    /// By default per request if both sides link samples to spans, else per second if both have a
    /// duration, else raw.
    std::optional<Basis> basis;
    /// If set, only the work in spans of this name and their descendants is counted.
    std::string within;
    double alpha = kFamilyAlpha;
    bool traits = true; ///< Look for attributes that tell the sides apart.
};

struct SideSummary {
    query::Cost total; ///< The plain sum of the samples counted.
    std::size_t requests = 0;
    std::size_t unprofiledRequests = 0; ///< Left out, since no profiler watched them.
    double seconds = 0;
};

struct FunctionChange {
    query::FrameId frame{};
    Change cost; ///< Inclusive.

    bool added() const { return cost.base == 0 && cost.next != 0; }
    bool removed() const { return cost.base != 0 && cost.next == 0; }
};

/// The spans of one name in one service. Both figures are per request.
struct OperationChange {
    std::string service;
    std::string name;
    bool isCall = false; ///< A client span, or the last one before another service.
    std::string callee;  ///< The service that answers such a call, or that it names.
    Change cost;         ///< Of its own samples; untested unless samples are counted by request.
    Change selfTimeNs;
};

struct Cause {
    std::string function;
    std::string file;
    std::string label;             ///< The function's display name; see `query::Frame`.
    std::vector<std::string> path; ///< Root first, ending in `function`.
    std::string spentIn; ///< A shared callee that holds the increase; empty if there is none.
    std::string service; ///< With `operation`, the innermost span that holds the increase.
    std::string operation;
    double change = 0;
    Change cost;         ///< Of the function, over all of its calls.
    bool offset = false; ///< Work next to it shrank by about as much.
};

enum class Verdict {
    Increase, ///< Of the total or of a function: significant, and large enough to matter.
    Decrease,
    NoChange,
    TooFewRequests,
    NoSamples, ///< On one side or on both. Spans may still be compared.
};

/// "increase", "decrease", "no_change", "too_few_requests", "no_samples".
std::string_view nameOf(Verdict verdict);

/// Frame ids in it belong to the dataset that it was made from.
struct Diff {
    Sides sides;
    query::TypeEntry type; ///< Its `columns` are left empty.
    query::Kind kind = query::Kind::Delta;
    Basis basis = Basis::Total;
    bool byRequest = false;   ///< Only linked samples count, and requests give the variance.
    bool reweighed = false;   ///< The sides clearly differ in their mix of requests.
    bool approximate = false; ///< Samples were matched to spans by time.
    std::vector<std::string> caveats; ///< On the samples of either side.
    PerSide<SideSummary> summary;

    Verdict verdict = Verdict::NoSamples;
    Change total;
    std::optional<Change> unlinked; ///< Samples of no request, when only linked ones count.
    Basis unlinkedBasis = Basis::Second;
    std::optional<Change> latencyNs; ///< The mean duration of a request.
    std::optional<Cause> cause;
    std::vector<FunctionChange> functions;   ///< The cause, significant ones, the rest; by size.
    std::vector<OperationChange> operations; ///< The largest increase first.
    std::vector<Trait> traits;
    std::vector<query::AttributeChange> attributes; ///< Of the sides' resources.

    query::CallTree tree; ///< The stacks of both sides, with the costs of the new one.
    StackDiff stacks;

    /// What `--fail-on-regression` asks. Without samples, latency decides.
    bool regressed() const;
    /// 1 or -1 if this call of a function took part in a significant change; else 0.
    int trendOf(query::Node node) const;
};

/// Fails with `Errc::NotFound` if a side selects nothing at all, and with `Errc::Usage` if it
/// lacks what the basis asked for divides by.
Result<Diff> diff(const query::Dataset& data, const Sides& sides, const DiffOptions& options = {},
                  std::stop_token stop = {});

} // namespace spanfire::analysis
