#pragma once

#include "model/analysis/compare/sides.h"
#include "model/analysis/compare/traits.h"
#include "model/analysis/compare/work_comparison.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::analysis {

/// The unit of figures that are fractions of a side's total.
inline constexpr std::string_view kShareUnit = "share";

struct DiffOptions {
    /// If set, only the work in spans of this name and their descendants is counted.
    std::string within;
    double alpha = kFamilyAlpha;
    double floor = kFloor; ///< Changes below this share of the base's total do not count.
    bool traits = true;    ///< Look for attributes that tell the sides apart.
};

struct SideSummary {
    query::Cost total; ///< The plain sum of the samples counted.
    std::size_t requests = 0;
    std::size_t unprofiledRequests = 0; ///< Left out, since no profiler watched them.
    double seconds = 0;

    double idle = 0;       ///< Left out of a diff per work,
    double pageFaults = 0; ///< and so is this.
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

/// One separate increase or saving.
struct Cause {
    std::string function;
    std::string file;
    std::string label;             ///< The function's display name; see `query::Frame`.
    std::vector<std::string> path; ///< Root first, ending in `function`.
    std::string spentIn; ///< A library or shared callee that holds the change, if there is one.
    std::string service; ///< With `operation`, the innermost span that holds the increase.
    std::string operation;
    double change = 0;
    Change cost;         ///< Of the function, over all of its calls.
    bool offset = false; ///< Work next to it moved the other way, so it decides no verdict.
};

/// Frame ids in it belong to the dataset that it was made from.
struct Diff {
    Sides sides;
    query::TypeEntry type; ///< Its `columns` are left empty.
    query::Kind kind = query::Kind::Delta;
    Basis basis = Basis::Total;
    bool byRequest = false;   ///< Only linked samples count, and requests give the variance.
    bool reweighed = false;   ///< The sides clearly differ in their mix of requests.
    bool approximate = false; ///< Samples were matched to spans by time.
    std::vector<std::string> caveats; ///< On the samples of either side, and on their type.
    PerSide<SideSummary> summary;

    Verdict verdict = Verdict::NoSamples;
    Change total;
    std::optional<Change> unlinked; ///< Samples of no request, when only linked ones count.
    Basis unlinkedBasis = Basis::Second;
    std::optional<Change> latencyNs; ///< The mean duration of a request.
    std::optional<Cause> cause;   ///< The main one of `increases`, if the verdict is an increase.
    std::vector<Cause> increases; ///< The largest first. Both are empty if undecided.
    std::vector<Cause> savings;
    double largestIncrease = 0;                ///< Of the total or of a cause, if it counts.
    double floor = kFloor;                     ///< As in `DiffOptions`.
    std::optional<WorkEstimate> work;          ///< On the basis of work.
    std::vector<std::string> readingFunctions; ///< For each of `work->readings`; may be empty.
    std::vector<FunctionChange> functions;     ///< Causes, significant ones, the rest; by size.
    std::vector<OperationChange>
        operations; ///< By the change in self time, the largest increase first.
    std::vector<Trait> traits;
    std::vector<query::AttributeChange> attributes; ///< Of the sides' resources.

    query::CallTree tree; ///< The stacks of both sides, with the costs of the new one.
    StackDiff stacks;

    /// The largest increase that counts, as a share of the base's total; zero if there is none.
    /// Without samples, latency decides.
    double regression() const;
    bool regressed() const { return regression() > 0; }
    /// The cause of an increase, or the largest saving of a decrease; null if there is none.
    const Cause* mainCause() const;
    bool isDecided() const { return verdict <= Verdict::NoChange; }
    /// That of the figures, for `formatFigure`.
    std::string_view unit() const {
        return basis == Basis::Share ? kShareUnit : std::string_view(type.type.unit);
    }
    /// 1 or -1 if this call of a function took part in a significant change; else 0.
    int trendOf(query::Node node) const;
};

/// Fails with `Errc::NotFound` if a side selects nothing at all, and with `Errc::Usage` if it
/// lacks what the basis asked for divides by.
Result<Diff> diff(const query::Dataset& data, const Sides& sides, const DiffOptions& options = {},
                  std::stop_token stop = {});

} // namespace spanfire::analysis
