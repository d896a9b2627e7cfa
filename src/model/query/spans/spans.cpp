#include "model/query/spans/spans.h"

#include "model/base/memo.h"
#include "model/query/samples/sample_scan.h"
#include "model/query/selection/picking.h"

#include <algorithm>
#include <ranges>

namespace spanfire::query {
namespace {

/// Keeps the spans that hold, themselves or below, a sample that satisfies the matchers.
Result<void> keepThoseWithSamples(const Dataset& data, const Selection& matching,
                                  std::vector<SpanIndex>& spans, std::stop_token stop) {
    const auto samples = selectSamples(data, matching, {.buildTree = false}, stop);
    SPANFIRE_TRY(samples);
    std::vector<bool> holds(data.spans().size());
    for (const auto& group : samples->groups)
        for (auto span = group.span; span != kNoSpan && !holds[raw(span)];
             span = data.spans().parent(span))
            holds[raw(span)] = true;
    std::erase_if(spans, [&](auto span) { return !holds[raw(span)]; });
    return {};
}

} // namespace

Result<std::vector<SpanIndex>> selectSpans(const Dataset& data, const Selection& selection,
                                           std::stop_token stop) {
    auto spans = pickSpans(data, selection);
    SPANFIRE_TRY(spans);
    if (selection.span && !selection.own)
        *spans = withDescendants(data.spans(), *spans);
    auto matchers = splitMatchers(data, selection.where);
    SPANFIRE_TRY(data.spanMatches().keepMatching(matchers.onSpans, *spans));
    if (selection.hasTimeRange())
        std::erase_if(*spans, [&, range = selection.timeRange()](auto index) {
            const auto& span = data.spans()[index];
            return stop.stop_requested() ||
                   !range.overlaps({span.startNs, span.startNs + span.durationNs()});
        });
    if (!matchers.onSamples.empty()) {
        const Selection matching{
            .type = selection.type, .kind = selection.kind, .where = matchers.onSamples};
        SPANFIRE_TRY(keepThoseWithSamples(data, matching, *spans, stop));
    }
    if (stop.stop_requested())
        return cancelled();
    return spans;
}

Result<std::vector<SpanRow>> spanCosts(const Dataset& data, const Selection& selection,
                                       std::span<const SpanIndex> spans, std::stop_token stop) {
    const auto& tree = data.spans();
    std::vector<SpanIndex> ordered(spans.begin(), spans.end());
    std::ranges::sort(ordered, {}, [&](auto span) { return tree.position(span); });
    const auto covered = withDescendants(tree, ordered);
    std::vector<Run> runs;
    for (const auto span : covered)
        for (const auto run : data.links().runsOf(span))
            runs.push_back(run);
    std::ranges::sort(runs);

    const Selection costed{.type = selection.type,
                           .kind = selection.kind,
                           .focus = selection.focus,
                           .ignore = selection.ignore};
    const auto samples = selectSamplesOf(data, costed, runs, {.buildTree = false}, stop);
    SPANFIRE_TRY(samples);
    Memo<SpanRow> byPosition;
    const auto rowOf = [&](SpanIndex span) -> SpanRow& { return byPosition[tree.position(span)]; };
    for (const auto& group : samples->groups) {
        rowOf(group.span).withDescendants += group.cost;
        if (!data.links().viaRoot(group.run))
            rowOf(group.span).own += group.cost;
    }
    for (const auto span : std::views::reverse(covered))
        if (const auto parent = tree.parent(span); parent != kNoSpan)
            rowOf(parent).withDescendants += rowOf(span).withDescendants;

    std::vector<SpanRow> rows;
    rows.reserve(spans.size());
    for (const auto span : spans)
        rows.push_back({span, rowOf(span).own, rowOf(span).withDescendants});
    return rows;
}

Result<std::vector<SpanRow>> listSpans(const Dataset& data, const Selection& selection,
                                       std::size_t limit, std::stop_token stop) {
    auto spans = selectSpans(data, selection, stop);
    SPANFIRE_TRY(spans);
    // The keys are gathered first, since sorting through the spans would miss the cache.
    const auto& tree = data.spans();
    std::vector<std::tuple<std::int64_t, TraceId, std::uint32_t>> order;
    const auto keepSlowest = [&] {
        if (limit != 0 && limit < order.size()) {
            std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(limit));
            order.resize(limit);
        }
    };
    for (const auto span : *spans) {
        order.emplace_back(-tree[span].durationNs(), tree[span].trace, tree.position(span));
        if (order.size() / 2 > limit)
            keepSlowest();
    }
    keepSlowest();
    std::ranges::sort(order);
    spans->clear();
    for (const auto& [duration, trace, position] : order)
        spans->push_back(tree.all()[position]);
    return spanCosts(data, selection, *spans, stop);
}

} // namespace spanfire::query
