#include "model/query/spans/critical_path.h"

#include "model/query/spans/critical_parts.h"

#include <algorithm>

namespace spanfire::query {
namespace {

std::int64_t startOfStep(const CriticalStep& step) {
    return step.time.firstNs;
}

/// Work that goes on well after its parent has ended was left running, or was given up on. It must
/// not hide the children that the parent did wait for, so it counts only from the end of the last.
void delayAbandoned(const TimeRange& parent, std::span<TimeRange> children) {
    const auto isAbandoned = [&](const TimeRange& child) {
        return child.lastNs - parent.lastNs > parent.lengthNs() / 10; // Less may be clock skew.
    };
    auto awaitedUntilNs = parent.firstNs;
    for (const auto& child : children)
        if (!isAbandoned(child))
            awaitedUntilNs = std::max(awaitedUntilNs, child.lastNs);
    for (auto& child : children)
        if (isAbandoned(child))
            child.firstNs = std::max(child.firstNs, awaitedUntilNs);
}

/// Shares out a waiting span's time: to `waitedFor` where it waits for one of the `children`, and
/// otherwise to `own`.
void shareOut(const SpanTree& tree, CriticalStep waiting, std::span<const SpanIndex> children,
              std::vector<CriticalStep>& waitedFor, std::vector<CriticalStep>& own) {
    std::vector<TimeRange> parts;
    parts.reserve(children.size());
    for (const auto child : children)
        parts.push_back(timeOf(tree[child]));
    if (waiting.span != kNoSpan)
        delayAbandoned(timeOf(tree[waiting.span]), parts);
    keepCriticalParts(waiting.time, parts);
    const auto before = std::ssize(waitedFor);
    for (std::size_t at = 0; at < parts.size(); ++at)
        if (!parts[at].empty())
            waitedFor.push_back({children[at], parts[at]});
    const auto added = std::span(waitedFor).subspan(before);
    std::ranges::sort(added, {}, startOfStep);
    auto cursor = waiting.time.firstNs;
    for (const auto& part : added) {
        if (cursor < part.time.firstNs)
            own.push_back({waiting.span, {cursor, part.time.firstNs}});
        cursor = part.time.lastNs;
    }
    if (cursor < waiting.time.lastNs)
        own.push_back({waiting.span, {cursor, waiting.time.lastNs}});
}

} // namespace

TimeRange timeOf(const data::Span& span) {
    const auto start = std::max<std::int64_t>(span.startNs, 0);
    return {start, start + span.durationNs()};
}

std::vector<CriticalStep> criticalPath(const SpanTree& tree, std::span<const SpanIndex> tops) {
    std::vector<CriticalStep> steps;
    std::vector<CriticalStep> pending;

    TimeRange whole;
    for (const auto top : tops)
        whole.include(timeOf(tree[top]));
    shareOut(tree, {kNoSpan, whole}, tops, pending, steps);
    steps.clear(); // The gaps between the tops are no span's.
    while (!pending.empty()) {
        const auto waiting = pending.back();
        pending.pop_back();
        auto children = tree.children(waiting.span);
        std::erase_if(children,
                      [&](auto child) { return tree[child].kind == data::SpanKind::Consumer; });
        shareOut(tree, waiting, children, pending, steps);
    }
    std::ranges::sort(steps, {}, startOfStep);
    return steps;
}

} // namespace spanfire::query
