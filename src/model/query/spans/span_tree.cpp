#include "model/query/spans/span_tree.h"

#include "model/data/attributes.h"
#include "model/query/memo.h"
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
    return mixHash(trace.high ^ trace.low, raw(id));
}

auto startOrder(const data::Span& span) {
    return std::tuple(span.trace, span.startNs, span.id);
}

} // namespace

// Spans are large and their trace ids random, so every pass that reads them goes in stored order.
SpanTree::SpanTree(const store::Snapshot& snapshot)
    : spans_(snapshot.spans.records), nodes_(spans_.size()) {
    indexIds(snapshot.dictionary);
    for (std::size_t at = 0; at < size(); ++at) {
        if (at + kSpansAhead < size())
            prefetch(spans_[at + kSpansAhead].parent);
        const auto& span = spans_[at];
        nodes_[at].parent = findParent(span);
        if (isDate(span.startNs))
            timeRange_.include({span.startNs, span.startNs + span.durationNs()});
    }
    cutCycles();
    markRequests(snapshot.dictionary);
    orderDepthFirst();
    names_.resize(size());
    for (std::size_t at = 0; at < size(); ++at)
        names_[nodes_[at].position] = spans_[at].name;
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
    const auto traceAt = [this](std::uint32_t start) { return (*this)[order_[start]].trace; };
    const auto last = traceStarts_.end() - 1;
    const auto found = std::ranges::lower_bound(traceStarts_.begin(), last, id, {}, traceAt);
    if (found == last || traceAt(*found) != id)
        return {};
    return all().subspan(found[0], found[1] - found[0]);
}

void SpanTree::indexIds(const data::Dictionary& dictionary) {
    std::vector<SpanIndex> sharing;
    byId_.reserve(size());
    for (std::uint32_t at = 0; at < size(); ++at) {
        if (at + kSpansAhead < size())
            prefetch(spans_[at + kSpansAhead].id);
        const auto& span = spans_[at];
        if (const auto first = firstWithId(span.id); first == kNoSpan) {
            byId_.insert(hashOf(span.id), at);
        } else {
            if (!sharesId(first))
                sharing.push_back(first);
            sharing.push_back(SpanIndex{at});
            nodes_[at].sameId = std::exchange(nodes_[raw(first)].sameId, SpanIndex{at});
            if (find(span.id, span.trace) == kNoSpan)
                byTraceAndId_.insert(hashOf(span.id, span.trace), at);
        }
    }
    if (!sharing.empty())
        sharedIds_ =
            std::make_shared<const SharedIds>(spans_.span(), dictionary, std::move(sharing));
}

/// A cycle is cut above its earliest span, so the result does not depend on the order of arrival.
void SpanTree::cutCycles() {
    std::vector<std::uint32_t> reachedBy(size()); // The walk's number, from 1.
    for (std::uint32_t walk = 1; walk <= size(); ++walk) {
        SpanIndex span{walk - 1};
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

void SpanTree::orderDepthFirst() {
    // Siblings side by side, in order of start. Group 0 holds the roots.
    const auto groupOf = [](SpanIndex parent) { return parent == kNoSpan ? 0 : raw(parent) + 1; };
    std::vector<std::uint32_t> bounds(size() + 3);
    for (const auto& node : nodes_)
        ++bounds[groupOf(node.parent) + 2];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    std::vector<SpanIndex> grouped(size());
    for (std::uint32_t at = 0; at < size(); ++at)
        grouped[bounds[groupOf(nodes_[at].parent) + 1]++] = SpanIndex{at};
    const auto childrenOf = [&](SpanIndex parent) {
        const auto group = groupOf(parent);
        return std::span(grouped).subspan(bounds[group], bounds[group + 1] - bounds[group]);
    };
    for (std::uint32_t at = 0; at < size(); ++at)
        if (const auto siblings = childrenOf(SpanIndex{at}); siblings.size() > 1)
            std::ranges::sort(siblings, {},
                              [this](auto span) { return startOrder((*this)[span]); });

    std::vector<std::pair<decltype(startOrder({})), SpanIndex>> roots;
    for (const auto root : childrenOf(kNoSpan))
        roots.emplace_back(startOrder((*this)[root]), root);
    std::ranges::sort(roots);
    order_.reserve(size());
    std::vector<SpanIndex> pending;
    std::optional<TraceId> trace;
    for (const auto& [key, root] : roots) {
        if (trace != std::get<TraceId>(key))
            traceStarts_.push_back(static_cast<std::uint32_t>(order_.size()));
        trace = std::get<TraceId>(key);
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
    for (auto at = size(); at-- > 0;)
        if (const auto& node = nodes_[raw(order_[at])]; node.parent != kNoSpan)
            nodes_[raw(node.parent)].size += node.size;
}

void SpanTree::markRequests(const data::Dictionary& dictionary) {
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
    for (std::uint32_t at = 0; at < size(); ++at) {
        const SpanIndex span{at};
        const auto kind = spans_[at].kind;
        if (parent(span) != kNoSpan ? serviceOf(span) != serviceOf(parent(span))
                                    : !isOrphan(span) || kind == data::SpanKind::Server ||
                                          kind == data::SpanKind::Consumer)
            nodes_[at].request = span;
    }
}

} // namespace spanfire::query
