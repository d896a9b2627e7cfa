#pragma once

#include "model/query/spans/span_tree.h"

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace spanfire::query {

/// The rows of one profile that carry one link; link 0 holds those with none.
/// In the example at `store::StoredProfile`, Run{0, 2} is rows 2 and 3, the samples of span B.
struct Run {
    std::uint32_t profile = 0; ///< A position in `Snapshot::profiles`.
    std::uint32_t link = 0;

    auto operator<=>(const Run&) const = default;
};

/// Samples joined to the spans that a snapshot holds, and the resources that follow from that.
///
/// The join is made once for each run, not for each sample. With the example at
/// `store::StoredProfile` as profile 0 and the spans from the example at `SpanTree`:
///
///     run     rows  carries  spanOf
///     {0, 0}  0     no id    kNoSpan
///     {0, 1}  1     A's id   A
///     {0, 2}  2, 3  B's id   B
///
/// `runsOf(B)` gives {0, 2}, and `runsOf(C)` nothing. Had B not arrived, {0, 2} would be
/// `unresolved`, and would count for A only if its link named A as the local root.
class Links {
public:
    /// `earlier` is of an earlier snapshot of the same lineage. What it had joined for good is
    /// copied.
    Links(const store::Snapshot& snapshot, const SpanTree& spans, const Links* earlier = nullptr);

    /// The span whose id the run carries; else its local root; else `kNoSpan`.
    SpanIndex spanOf(Run run) const { return target(run).span; }
    /// The run's own span is unknown, and its local root stands in.
    bool viaRoot(Run run) const { return target(run).viaRoot; }
    /// The resource that the profile states; else the one that it adopts from the spans that its
    /// samples link to; else none.
    data::ResourceId resourceOf(Run run) const { return target(run).resource; }

    std::span<const Run> runsOf(SpanIndex span) const;
    /// Runs that carry a link, but not the id of a known span; a local root may stand in.
    std::span<const Run> unresolved() const { return unresolved_; }

private:
    struct Target {
        SpanIndex span = kNoSpan;
        data::ResourceId resource{};
        bool viaRoot = false;
    };

    const Target& target(Run run) const { return targets_[profileStarts_[run.profile] + run.link]; }
    static void resolve(const store::StoredProfile& stored, const SpanTree& spans,
                        const data::Dictionary& dictionary, std::span<Target> targets);

    std::vector<Target> targets_;
    std::vector<std::size_t> profileStarts_;
    std::vector<Run> runs_; ///< Grouped by span.
    std::vector<std::uint32_t> spanStarts_;
    std::vector<Run> unresolved_;
    std::size_t sharingSpans_; ///< `SpanTree::sharingCount` when it was made.
};

} // namespace spanfire::query
