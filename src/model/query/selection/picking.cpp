#include "model/query/selection/picking.h"

#include "model/query/selection/filter.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace spanfire::query {
namespace {

std::vector<SpanIndex> spansWithId(const SpanTree& tree, const Selection& selection) {
    auto spans = tree.findAll(*selection.span);
    if (spans.empty() && !selection.own)
        for (const auto span : selection.trace ? tree.trace(*selection.trace) : tree.all())
            if (tree.isOrphan(span) && tree[span].parent == *selection.span)
                spans.push_back(span);
    if (selection.trace)
        std::erase_if(spans, [&](auto span) { return tree[span].trace != *selection.trace; });
    return spans;
}

/// `within` is a part of `SpanTree::all()`.
std::vector<SpanIndex> spansNamed(const Dataset& data, std::string_view name,
                                  std::span<const SpanIndex> within) {
    if (within.empty())
        return {};
    const auto names = data.spans().names().subspan(data.spans().position(within.front()));
    Memo<std::optional<bool>> isWanted;
    std::vector<SpanIndex> spans;
    for (std::size_t at = 0; at < within.size(); ++at) {
        auto& wanted = isWanted[raw(names[at])];
        if (!wanted)
            wanted = data.dictionary()[names[at]] == name;
        if (*wanted)
            spans.push_back(within[at]);
    }
    return spans;
}

bool isInBand(const data::Span& span, const Selection& selection) {
    return span.durationNs() >= selection.minDurationNs.value_or(0) &&
           span.durationNs() <= selection.maxDurationNs.value_or(span.durationNs()) &&
           selection.timeRange().contains(span.startNs);
}

/// The outermost requests that satisfy `where`. If none does, as when a matcher describes the calls
/// to another service, the outermost spans that do.
Result<std::vector<SpanIndex>> requestsAmong(const Dataset& data, const Selection& selection,
                                             std::vector<SpanIndex> spans) {
    SPANFIRE_TRY(
        data.spanMatches().keepMatching(splitMatchers(data, selection.where).onSpans, spans));
    const auto isRequest = [&](auto span) { return data.spans().isRequest(span); };
    if (std::ranges::any_of(spans, isRequest))
        std::erase_if(spans, std::not_fn(isRequest));
    else if (!selection.trace)
        data.snapshot().requireAllSpans();
    return topmost(data.spans(), spans);
}

} // namespace

Result<std::vector<SpanIndex>> pickSpans(const Dataset& data, const Selection& selection) {
    data.requireBoundsOf(selection);
    const auto& tree = data.spans();
    const auto within = selection.trace ? tree.trace(*selection.trace) : tree.all();
    auto spans = selection.span ? spansWithId(tree, selection) : std::vector<SpanIndex>();
    if (selection.span && !selection.operation.empty())
        std::erase_if(spans, [&](auto span) {
            return data.dictionary()[tree[span].name] != selection.operation;
        });
    else if (!selection.operation.empty())
        spans = spansNamed(data, selection.operation, within);
    else if (!selection.span)
        spans.assign(within.begin(), within.end());
    if (selection.hasBand() && !selection.span && selection.operation.empty()) {
        const auto requests = requestsAmong(data, selection, spans);
        SPANFIRE_TRY(requests);
        spans = *requests;
    }
    if (selection.hasBand())
        std::erase_if(spans, [&](auto span) { return !isInBand(tree[span], selection); });
    return spans;
}

SplitMatchers splitMatchers(const Dataset& data, const std::vector<Matcher>& matchers) {
    SplitMatchers split;
    for (const auto& matcher : matchers) {
        auto condition = Condition::compile(data, matcher);
        const auto answers = [&](std::size_t at) {
            const auto verdict =
                condition->lookUp(subjectOf(data, SpanIndex{static_cast<std::uint32_t>(at)}));
            return condition->isOnSource() ? verdict == Condition::Verdict::Passes
                                           : verdict != Condition::Verdict::Missing;
        };
        const bool needsSamples =
            condition && !condition->holds(Condition::Verdict::Missing) &&
            std::ranges::none_of(std::views::iota(std::size_t{0}, data.spans().size()), answers);
        if (needsSamples)
            data.snapshot().requireAllSpans();
        (needsSamples ? split.onSamples : split.onSpans).push_back(matcher);
    }
    return split;
}

std::vector<SpanIndex> topmost(const SpanTree& tree, std::span<const SpanIndex> spans) {
    std::vector<SpanIndex> tops;
    std::size_t coveredUntil = 0;
    for (const auto span : spans) {
        if (tree.position(span) >= coveredUntil) {
            tops.push_back(span);
            coveredUntil = tree.position(span) + tree.subtree(span).size();
        }
    }
    return tops;
}

std::vector<SpanIndex> withDescendants(const SpanTree& tree, std::span<const SpanIndex> spans) {
    std::vector<SpanIndex> all;
    for (const auto top : topmost(tree, spans))
        all.insert(all.end(), tree.subtree(top).begin(), tree.subtree(top).end());
    return all;
}

bool picksIds(const Selection& selection, const data::Link& ids) {
    if (!selection.operation.empty() || selection.hasBand())
        return false;
    if (!selection.span)
        return selection.trace == ids.trace;
    const bool viaRoot =
        ids.localRoot == selection.span && (!selection.own || ids.span == SpanId{});
    return (ids.span == selection.span || viaRoot) &&
           (!selection.trace || !ids.trace || selection.trace == ids.trace);
}

Result<std::vector<Run>> pickRuns(const Dataset& data, const Selection& selection) {
    const auto picked = pickSpans(data, selection);
    SPANFIRE_TRY(picked);
    const auto& links = data.links();
    std::vector<Run> runs;
    for (const auto span : selection.own ? *picked : withDescendants(data.spans(), *picked))
        for (const auto run : links.runsOf(span))
            if (!selection.own || !links.viaRoot(run))
                runs.push_back(run);
    // If the span is known, unresolved samples that carry its id belong to another trace.
    if (!selection.span ||
        data.spans().find(*selection.span, selection.trace.value_or(TraceId{})) == kNoSpan)
        for (const auto run : links.unresolved())
            if (picksIds(selection, data.linksOf(run.profile)[run.link]))
                runs.push_back(run);
    std::ranges::sort(runs);
    runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
    return runs;
}

} // namespace spanfire::query
