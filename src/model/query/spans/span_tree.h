#pragma once

#include "model/base/hash_index.h"
#include "model/base/time.h"
#include "model/store/snapshot.h"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace spanfire::query {

/// A position in `Snapshot::spans`. It means nothing in another snapshot.
enum class SpanIndex : std::uint32_t {};
inline constexpr SpanIndex kNoSpan{0xFFFFFFFF};

class SharedIds;

/// Every span joined to its parent. Spans that name each other as parents are cut apart, so that
/// every walk ends.
///
/// A `SpanIndex` is a span's place in stored order, and its `position` is its place in depth-first
/// order, where every subtree is one contiguous range. For a trace stored as C, B, D, A, in which B
/// starts before D:
///
///     span              SpanIndex  position  depth  subtree
///     A GET /cart       3          0         0      A B C D
///       B applyPricing  1          1         1      B C
///         C SELECT      0          2         2      C
///       D render        2          3         1      D
///
/// `all()` is {3, 1, 0, 2}, and the subtree of B is the two entries from position 1.
///
/// Traces are in order of id within a stretch, which is `kStretchTraces` of them by their start.
/// Data arrives roughly in order of time. So a walk through a large workspace stays in one part of
/// its memory at a time, and new spans leave all but the last stretches as they are.
class SpanTree {
public:
    static constexpr std::size_t kStretchTraces = 16384;

    /// `earlier` is of an earlier snapshot of the same lineage. The result is the same without it.
    explicit SpanTree(const store::Snapshot& snapshot, const SpanTree* earlier = nullptr);

    std::size_t size() const { return spans_.size(); }
    std::size_t traceCount() const { return traceStarts_.size() - 1; }
    const data::Span& operator[](SpanIndex span) const { return spans_[raw(span)]; }

    /// With a trace id, the span must be in that trace. `kNoSpan` if there is none.
    SpanIndex find(SpanId id, TraceId trace = {}) const;
    /// `find` for a record that names the span from this resource at this time. Where a client and
    /// its server share the id, the resource and the time decide between them.
    SpanIndex findFrom(SpanId id, TraceId trace, data::ResourceId resource,
                       std::int64_t timeNs) const;
    /// A hint that `find` follows soon.
    void prefetch(SpanId id) const;
    /// Spans may share an id: those of different traces, or a client and its server.
    std::vector<SpanIndex> findAll(SpanId id) const;
    /// For the span that `find` gives without a trace id: whether there are others.
    bool sharesId(SpanIndex span) const { return nodes_[raw(span)].sameId != kNoSpan; }

    /// How many spans have an id that another has too.
    std::size_t sharingCount() const { return sharing_.size(); }

    SpanIndex parent(SpanIndex span) const { return nodes_[raw(span)].parent; }
    /// Whether the span names a parent that is not in this tree.
    bool isOrphan(SpanIndex span) const {
        return parent(span) == kNoSpan && (*this)[span].parent != SpanId{};
    }
    std::uint32_t depth(SpanIndex span) const { return nodes_[raw(span)].depth; }
    /// In order of start.
    std::vector<SpanIndex> children(SpanIndex span) const;

    /// The next three list spans depth first: parents before children, siblings in order of start.
    std::span<const SpanIndex> all() const { return order_; }
    std::span<const SpanIndex> trace(TraceId id) const;
    /// The span and then its descendants.
    std::span<const SpanIndex> subtree(SpanIndex span) const {
        return all().subspan(nodes_[raw(span)].position, nodes_[raw(span)].size);
    }
    /// Where the span stands in `all()`.
    std::uint32_t position(SpanIndex span) const { return nodes_[raw(span)].position; }

    /// The spans' names, parallel to `all()`.
    std::span<const data::StringId> names() const { return names_; }

    /// A span with no parent in its own service; an orphan only if it is a server or a consumer.
    bool isRequest(SpanIndex span) const { return requestOf(span) == span; }
    /// The request that the span serves in its own service, or `kNoSpan`.
    SpanIndex requestOf(SpanIndex span) const { return nodes_[raw(span)].request; }

    /// From the first start to the last end, of spans that have a date.
    const TimeRange& timeRange() const { return timeRange_; }

private:
    struct Node {
        SpanIndex parent = kNoSpan;
        SpanIndex request = kNoSpan;
        SpanIndex sameId = kNoSpan; ///< The next span with this id.
        std::uint32_t position = 0;
        std::uint32_t size = 1;
        std::uint32_t depth = 0;
    };

    using TraceOrder = std::pair<std::int64_t, TraceId>; ///< Its earliest root's start first.

    SpanIndex firstWithId(SpanId id) const;
    SpanIndex firstInTrace(TraceId id) const;
    std::size_t numberOfTraceWith(SpanIndex span) const;
    std::size_t stretchesUntouchedBy(std::span<const data::Span> added) const;
    /// Returns the spans whose place is not copied, in stored order.
    std::vector<SpanIndex> copyUntouchedPart(const SpanTree& earlier);
    void indexIds(std::uint32_t firstNew, const data::Dictionary& dictionary);
    SpanIndex findParent(const data::Span& span) const;
    /// These three place whole traces, given in stored order.
    void cutCycles(std::span<const SpanIndex> spans);
    void markRequests(std::span<const SpanIndex> spans, const data::Dictionary& dictionary);
    void orderDepthFirst(std::span<const SpanIndex> spans);
    void sortRoots(std::span<SpanIndex> roots);

    SharedVector<data::Span> spans_;
    std::vector<Node> nodes_;
    std::vector<SpanIndex> order_;
    std::vector<data::StringId> names_;
    /// Each trace's first position; then `size()`.
    std::vector<std::uint32_t> traceStarts_;
    std::vector<TraceOrder> stretchEnds_; ///< The last trace of each full stretch, by start.
    HashIndex byTrace_;
    HashIndex byId_;
    HashIndex byTraceAndId_;                     ///< Only spans whose id an earlier span has too.
    std::shared_ptr<const SharedIds> sharedIds_; ///< Null if all ids differ.
    std::vector<SpanIndex> sharing_;
    bool hasTracelessSpans_ = false; ///< Their parent may be in any trace.
    TimeRange timeRange_;
};

} // namespace spanfire::query
