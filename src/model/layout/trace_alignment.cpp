#include "model/layout/trace_alignment.h"

#include "model/analysis/requests.h"
#include "model/data/attributes.h"
#include "model/query/selection/picking.h"
#include "model/query/spans/critical_path.h"

#include <algorithm>
#include <map>

namespace spanfire::layout {
namespace {

using query::kNoSpan;
using query::SpanIndex;

/// One side's spans, with what a row needs of each.
class AlignedSide {
public:
    static Result<AlignedSide> of(const query::Dataset& data, const query::Selection& side) {
        const auto picked = query::pickSpans(data, {.span = side.span, .trace = side.trace});
        SPANFIRE_TRY(picked);
        if (picked->empty())
            return fail(Errc::NotFound, "There is no {} here.",
                        side.span ? "span " + toHex(*side.span) : "trace " + toHex(*side.trace));
        return AlignedSide(data.spans(), query::topmost(data.spans(), *picked));
    }

    const std::vector<SpanIndex>& tops() const { return tops_; }
    std::int64_t lengthNs() const { return whole_.lengthNs(); }

    AlignedRow::Side describe(SpanIndex span) const {
        if (span == kNoSpan)
            return {};
        const auto at = std::ranges::lower_bound(spans_, tree_->position(span), {},
                                                 [&](auto each) { return tree_->position(each); });
        const auto time = query::timeOf((*tree_)[span]);
        const auto startNs = std::max<std::int64_t>(time.firstNs - whole_.firstNs, 0);
        return {span, {startNs, startNs + time.lengthNs()}, selfTimes_[at - spans_.begin()]};
    }

private:
    AlignedSide(const query::SpanTree& tree, std::vector<SpanIndex> tops)
        : tree_(&tree), tops_(std::move(tops)), spans_(query::withDescendants(tree, tops_)),
          selfTimes_(analysis::selfTimesNs(tree, spans_)) {
        // A span without a date must not stretch those with one back to 1970.
        const auto isDated = [&](SpanIndex span) { return isDate(tree[span].startNs); };
        const bool anyDated = std::ranges::any_of(spans_, isDated);
        for (const auto span : spans_)
            if (isDated(span) == anyDated)
                whole_.include(query::timeOf(tree[span]));
    }

    const query::SpanTree* tree_;
    std::vector<SpanIndex> tops_;
    std::vector<SpanIndex> spans_;
    std::vector<std::int64_t> selfTimes_;
    TimeRange whole_;
};

struct SpanPair {
    SpanIndex base = kNoSpan;
    SpanIndex next = kNoSpan;
    std::uint32_t depth = 0;
};

std::pair<std::string_view, data::StringId> operationOf(const query::Dataset& data,
                                                        SpanIndex span) {
    const auto& record = data.spans()[span];
    return {data::serviceName(data.dictionary(), record.resource), record.name};
}

/// In the new side's order. What only the base has follows the sibling that it followed there.
std::vector<SpanPair> pairSiblings(const query::Dataset& data, const std::vector<SpanIndex>& base,
                                   const std::vector<SpanIndex>& next, std::uint32_t depth) {
    std::map<std::pair<std::string_view, data::StringId>, std::vector<std::size_t>> unpaired;
    for (auto at = base.size(); at-- > 0;)
        unpaired[operationOf(data, base[at])].push_back(at);
    std::vector<std::optional<std::size_t>> partners(next.size());
    std::vector<bool> isPaired(base.size());
    for (std::size_t at = 0; at < next.size(); ++at)
        if (auto& waiting = unpaired[operationOf(data, next[at])]; !waiting.empty()) {
            partners[at] = waiting.back();
            isPaired[waiting.back()] = true;
            waiting.pop_back();
        }

    std::vector<SpanPair> pairs;
    const auto addUnpairedFrom = [&](std::size_t at) {
        for (; at < base.size() && !isPaired[at]; ++at)
            pairs.push_back({base[at], kNoSpan, depth});
    };
    addUnpairedFrom(0);
    for (std::size_t at = 0; at < next.size(); ++at) {
        pairs.push_back({partners[at] ? base[*partners[at]] : kNoSpan, next[at], depth});
        if (partners[at])
            addUnpairedFrom(*partners[at] + 1);
    }
    return pairs;
}

} // namespace

bool isOneTrace(const query::Selection& side) {
    return side.span || side.trace;
}

Result<TraceAlignment> alignTraces(const query::Dataset& data, const query::Selection& base,
                                   const query::Selection& next, std::stop_token stop) {
    const auto before = AlignedSide::of(data, base);
    SPANFIRE_TRY(before);
    const auto after = AlignedSide::of(data, next);
    SPANFIRE_TRY(after);
    const auto childrenOf = [&](SpanIndex span) {
        return span == kNoSpan ? std::vector<SpanIndex>() : data.spans().children(span);
    };
    TraceAlignment alignment{.baseNs = before->lengthNs(), .nextNs = after->lengthNs()};
    // Two spans that were chosen to be compared pair up whatever their names.
    auto pending = before->tops().size() == 1 && after->tops().size() == 1
                       ? std::vector{SpanPair{before->tops()[0], after->tops()[0]}}
                       : pairSiblings(data, before->tops(), after->tops(), 0);
    std::ranges::reverse(pending);
    while (!pending.empty()) {
        if (stop.stop_requested())
            return cancelled();
        const auto pair = pending.back();
        pending.pop_back();
        alignment.rows.push_back(
            {before->describe(pair.base), after->describe(pair.next), pair.depth});
        alignment.onlyInBase += pair.next == kNoSpan ? 1 : 0;
        alignment.onlyInNext += pair.base == kNoSpan ? 1 : 0;
        const auto below =
            pairSiblings(data, childrenOf(pair.base), childrenOf(pair.next), pair.depth + 1);
        pending.insert(pending.end(), below.rbegin(), below.rend());
    }
    return alignment;
}

Result<query::SpanRef> typicalSpanLike(const query::Dataset& data, query::SpanRef span) {
    const auto& tree = data.spans();
    const auto own = query::findSpan(tree, span);
    if (own == kNoSpan)
        return fail(Errc::NotFound, "There is no span {} here.", toHex(span.id));
    const auto operation = operationOf(data, own);
    std::vector<SpanIndex> others;
    for (std::size_t at = 0; at < tree.size(); ++at)
        if (const auto other = tree.all()[at];
            tree.names()[at] == tree[own].name && tree[other].trace != tree[own].trace &&
            tree[other].kind == tree[own].kind && operationOf(data, other) == operation)
            others.push_back(other);
    if (others.empty())
        return fail(Errc::NotFound, "No other trace has a span named {}, so none can be compared.",
                    data.dictionary()[tree[own].name]);
    const auto failed = [&](auto other) { return tree[other].status == data::StatusCode::Error; };
    if (!std::ranges::all_of(others, failed))
        std::erase_if(others, failed);
    const auto median = others.begin() + (std::ssize(others) - 1) / 2;
    std::ranges::nth_element(others, median, {}, [&](SpanIndex other) {
        return std::pair(tree[other].durationNs(), tree.position(other));
    });
    return query::refOf(tree[*median]);
}

} // namespace spanfire::layout
