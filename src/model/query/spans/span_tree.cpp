#include "model/query/spans/span_tree.h"

#include "model/base/memo.h"
#include "model/data/attributes.h"
#include "model/query/spans/shared_ids.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

namespace spanfire::query {
namespace {

/// How many spans ahead a pass asks for the memory that it will need.
constexpr std::size_t kSpansAhead = 12;

std::uint64_t hashOf(SpanId id, TraceId trace = {}) {
    return mixHash(mixHash(trace.high, 0) ^ trace.low, 0) ^ mixHash(1, raw(id));
}

auto startOrder(const data::Span& span) {
    return std::tuple(span.trace, span.startNs, span.id);
}

} // namespace

// Spans are large and their trace ids random, so every pass that reads them goes in stored order.
SpanTree::SpanTree(const store::Snapshot& snapshot, const SpanTree* earlier)
    : spans_(snapshot.spans.records) {
    const auto known = static_cast<std::uint32_t>(earlier ? earlier->size() : 0);
    nodes_.reserve(size());
    order_.reserve(size());
    names_.reserve(size());
    auto unplaced = earlier ? copyUntouchedPart(*earlier) : std::vector<SpanIndex>();
    nodes_.resize(size());
    unplaced.reserve(unplaced.size() + size() - known);
    for (auto at = known; at < size(); ++at)
        unplaced.push_back(SpanIndex{at});

    indexIds(known, snapshot.dictionary);
    for (std::size_t at = 0; at < unplaced.size(); ++at) {
        if (at + kSpansAhead < unplaced.size())
            prefetch((*this)[unplaced[at + kSpansAhead]].parent);
        auto& node = nodes_[raw(unplaced[at])];
        node = {.parent = findParent((*this)[unplaced[at]]), .sameId = node.sameId};
    }
    cutCycles(unplaced);
    markRequests(unplaced, snapshot.dictionary);
    orderDepthFirst(unplaced);
    names_.resize(size());
    for (const auto span : unplaced)
        names_[position(span)] = (*this)[span].name;
}

std::size_t SpanTree::stretchesUntouchedBy(std::span<const data::Span> added) const {
    auto count = hasTracelessSpans_ ? 0 : stretchEnds_.size();
    for (const auto& span : added) {
        if (count == 0 || !span.trace)
            return 0;
        if (const auto sibling = firstInTrace(span.trace); sibling != kNoSpan)
            count = std::min(count, numberOfTraceWith(sibling) / kStretchTraces);
        while (count > 0 && TraceOrder(span.startNs, span.trace) <= stretchEnds_[count - 1])
            --count;
    }
    return count;
}

std::vector<SpanIndex> SpanTree::copyUntouchedPart(const SpanTree& earlier) {
    const auto stretches = earlier.stretchesUntouchedBy(spans_.span().subspan(earlier.size()));
    const auto positions = earlier.traceStarts_[stretches * kStretchTraces];
    const auto copy = [](auto& to, const auto& from, std::size_t count) {
        to.assign(from.begin(), from.begin() + static_cast<std::ptrdiff_t>(count));
    };
    copy(nodes_, earlier.nodes_, earlier.size());
    copy(order_, earlier.order_, positions);
    copy(names_, earlier.names_, positions);
    copy(traceStarts_, earlier.traceStarts_, stretches * kStretchTraces);
    copy(stretchEnds_, earlier.stretchEnds_, stretches);
    byTrace_ = earlier.byTrace_;
    byId_ = earlier.byId_;
    byTraceAndId_ = earlier.byTraceAndId_;
    sharing_ = earlier.sharing_;
    hasTracelessSpans_ = earlier.hasTracelessSpans_;
    timeRange_ = earlier.timeRange_;
    std::vector rest(earlier.order_.begin() + positions, earlier.order_.end());
    std::ranges::sort(rest);
    return rest;
}

SpanIndex SpanTree::firstInTrace(TraceId id) const {
    const auto found =
        byTrace_.find(hashOf({}, id), [&](auto at) { return spans_[at].trace == id; });
    return found ? SpanIndex{*found} : kNoSpan;
}

std::size_t SpanTree::numberOfTraceWith(SpanIndex span) const {
    return std::ranges::upper_bound(traceStarts_, position(span)) - traceStarts_.begin() - 1;
}

void SpanTree::prefetch(SpanId id) const {
    byId_.prefetch(hashOf(id));
}

SpanIndex SpanTree::firstWithId(SpanId id) const {
    const auto found = byId_.find(hashOf(id), [&](auto at) { return spans_[at].id == id; });
    return found ? SpanIndex{*found} : kNoSpan;
}

SpanIndex SpanTree::find(SpanId id, TraceId trace) const {
    const auto first = firstWithId(id);
    if (first == kNoSpan || !trace || (*this)[first].trace == trace)
        return first;
    const auto found = byTraceAndId_.find(hashOf(id, trace), [&](auto at) {
        return spans_[at].id == id && spans_[at].trace == trace;
    });
    return found ? SpanIndex{*found} : kNoSpan;
}

SpanIndex SpanTree::findFrom(SpanId id, TraceId trace, data::ResourceId resource,
                             std::int64_t timeNs) const {
    const auto any = find(id, trace);
    if (!sharedIds_ || any == kNoSpan)
        return any;
    const auto chosen = sharedIds_->choose((*this)[any].trace, id, resource, timeNs);
    return chosen != kNoSpan ? chosen : any;
}

SpanIndex SpanTree::findParent(const data::Span& span) const {
    if (const auto caller = sharedIds_ ? sharedIds_->callerOf(span) : kNoSpan; caller != kNoSpan)
        return caller;
    return span.parent == SpanId{} ? kNoSpan
                                   : findFrom(span.parent, span.trace, span.resource, span.startNs);
}

std::vector<SpanIndex> SpanTree::findAll(SpanId id) const {
    std::vector<SpanIndex> all;
    for (auto span = firstWithId(id); span != kNoSpan; span = nodes_[raw(span)].sameId)
        all.push_back(span);
    std::ranges::sort(all, {}, [this](auto span) { return position(span); });
    return all;
}

std::vector<SpanIndex> SpanTree::children(SpanIndex span) const {
    std::vector<SpanIndex> found;
    for (auto rest = subtree(span).subspan(1); !rest.empty();
         rest = rest.subspan(subtree(rest.front()).size()))
        found.push_back(rest.front());
    return found;
}

std::span<const SpanIndex> SpanTree::trace(TraceId id) const {
    const auto first = firstInTrace(id);
    if (first == kNoSpan)
        return {};
    const auto* bounds = &traceStarts_[numberOfTraceWith(first)];
    return all().subspan(bounds[0], bounds[1] - bounds[0]);
}

void SpanTree::indexIds(std::uint32_t firstNew, const data::Dictionary& dictionary) {
    byId_.reserve(size());
    for (auto at = firstNew; at < size(); ++at) {
        if (at + kSpansAhead < size()) {
            prefetch(spans_[at + kSpansAhead].id);
            byTrace_.prefetch(hashOf({}, spans_[at + kSpansAhead].trace));
        }
        const auto& span = spans_[at];
        hasTracelessSpans_ |= !span.trace;
        if (isDate(span.startNs))
            timeRange_.include({span.startNs, span.startNs + span.durationNs()});
        if (firstInTrace(span.trace) == kNoSpan)
            byTrace_.insert(hashOf({}, span.trace), at);
        if (const auto first = firstWithId(span.id); first == kNoSpan) {
            byId_.insert(hashOf(span.id), at);
        } else {
            if (!sharesId(first))
                sharing_.push_back(first);
            sharing_.push_back(SpanIndex{at});
            nodes_[at].sameId = std::exchange(nodes_[raw(first)].sameId, SpanIndex{at});
            if (find(span.id, span.trace) == kNoSpan)
                byTraceAndId_.insert(hashOf(span.id, span.trace), at);
        }
    }
    if (!sharing_.empty())
        sharedIds_ = std::make_shared<const SharedIds>(spans_.span(), dictionary, sharing_);
}

/// A cycle is cut above its earliest span, so the result does not depend on the order of arrival.
void SpanTree::cutCycles(std::span<const SpanIndex> spans) {
    Memo<std::uint32_t> reachedBy; // The walk's number, from 1.
    for (std::uint32_t walk = 1; walk <= spans.size(); ++walk) {
        auto span = spans[walk - 1];
        for (; span != kNoSpan && reachedBy[raw(span)] == 0; span = parent(span))
            reachedBy[raw(span)] = walk;
        if (span == kNoSpan || reachedBy[raw(span)] != walk)
            continue;
        auto earliest = span;
        for (auto member = parent(span); member != span; member = parent(member))
            if (startOrder((*this)[member]) < startOrder((*this)[earliest]))
                earliest = member;
        nodes_[raw(earliest)].parent = kNoSpan;
    }
}

/// By stretch, then by trace id, then by start.
void SpanTree::sortRoots(std::span<SpanIndex> roots) {
    struct Root {
        decltype(startOrder({})) order;
        SpanIndex span = kNoSpan;
        std::size_t stretch = 0;
    };
    std::vector<Root> sorted;
    sorted.reserve(roots.size());
    for (const auto root : roots)
        sorted.push_back({startOrder((*this)[root]), root});
    std::ranges::sort(sorted, {}, [](const Root& root) { return std::tie(root.order, root.span); });

    std::vector<TraceOrder> traces;
    for (const auto& [trace, startNs, id] : sorted | std::views::transform(&Root::order))
        if (traces.empty() || traces.back().second != trace)
            traces.emplace_back(startNs, trace);
    std::ranges::sort(traces);
    for (auto end = kStretchTraces; end <= traces.size(); end += kStretchTraces)
        stretchEnds_.push_back(traces[end - 1]);

    std::optional<TraceOrder> current;
    for (auto& root : sorted) {
        if (const auto& [trace, startNs, id] = root.order; !current || current->second != trace)
            current.emplace(startNs, trace);
        root.stretch = std::ranges::lower_bound(stretchEnds_, *current) - stretchEnds_.begin();
    }
    std::ranges::stable_sort(sorted, {}, &Root::stretch);
    std::ranges::transform(sorted, roots.begin(), &Root::span);
}

void SpanTree::orderDepthFirst(std::span<const SpanIndex> spans) {
    // Siblings side by side, in order of start. Group 0 holds the roots.
    const auto lowest = spans.empty() ? size() : raw(spans.front());
    const auto groupOf = [&](SpanIndex parent) {
        return parent == kNoSpan ? 0 : raw(parent) - lowest + 1;
    };
    std::vector<std::uint32_t> bounds(size() - lowest + 3);
    for (const auto span : spans)
        ++bounds[groupOf(parent(span)) + 2];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    std::vector<SpanIndex> grouped(spans.size());
    for (const auto span : spans)
        grouped[bounds[groupOf(parent(span)) + 1]++] = span;
    const auto childrenOf = [&](SpanIndex parent) {
        const auto group = groupOf(parent);
        return std::span(grouped).subspan(bounds[group], bounds[group + 1] - bounds[group]);
    };
    for (const auto parent : spans)
        if (const auto siblings = childrenOf(parent); siblings.size() > 1)
            std::ranges::sort(siblings, {},
                              [this](auto span) { return startOrder((*this)[span]); });
    sortRoots(childrenOf(kNoSpan));

    const auto firstPosition = order_.size();
    std::vector<SpanIndex> pending;
    std::optional<TraceId> trace;
    for (const auto root : childrenOf(kNoSpan)) {
        if (std::exchange(trace, (*this)[root].trace) != (*this)[root].trace)
            traceStarts_.push_back(static_cast<std::uint32_t>(order_.size()));
        for (pending = {root}; !pending.empty();) {
            const auto span = pending.back();
            pending.pop_back();
            auto& node = nodes_[raw(span)];
            node.position = static_cast<std::uint32_t>(order_.size());
            if (span != root) {
                node.depth = depth(node.parent) + 1;
                node.request = isRequest(span) ? span : requestOf(node.parent);
            }
            order_.push_back(span);
            for (const auto child : std::views::reverse(childrenOf(span)))
                pending.push_back(child);
        }
    }
    traceStarts_.push_back(static_cast<std::uint32_t>(size()));
    for (auto at = size(); at-- > firstPosition;)
        if (const auto& node = nodes_[raw(order_[at])]; node.parent != kNoSpan)
            nodes_[raw(node.parent)].size += node.size;
}

void SpanTree::markRequests(std::span<const SpanIndex> spans, const data::Dictionary& dictionary) {
    std::map<std::pair<std::string, std::string_view>, std::size_t> services;
    Memo<std::size_t> byResource;
    const auto serviceOf = [&](SpanIndex span) {
        const auto resource = (*this)[span].resource;
        auto& service = byResource[raw(resource)];
        if (service == 0) {
            const auto space = data::attributeText(dictionary, dictionary[resource].attributes,
                                                   "service.namespace");
            service = services
                          .try_emplace({space, data::serviceName(dictionary, resource)},
                                       services.size() + 1)
                          .first->second;
        }
        return service;
    };
    for (const auto span : spans) {
        const auto kind = (*this)[span].kind;
        if (parent(span) != kNoSpan ? serviceOf(span) != serviceOf(parent(span))
                                    : !isOrphan(span) || kind == data::SpanKind::Server ||
                                          kind == data::SpanKind::Consumer)
            nodes_[raw(span)].request = span;
    }
}

} // namespace spanfire::query
