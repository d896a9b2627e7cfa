#include "model/query/span_tree.h"

#include "model/data/attributes.h"
#include "model/query/memo.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace spanfire::query {
namespace {

std::uint64_t hashOf(SpanId id, TraceId trace = {}) {
    return mixHash(trace.high ^ trace.low, raw(id));
}

auto startOrder(const data::Span& span) {
    return std::tie(span.trace, span.startNs, span.id);
}

} // namespace

SpanTree::SpanTree(const store::Snapshot& snapshot)
    : spans_(snapshot.spans.records), nodes_(spans_.size()) {
    indexIds();
    for (std::size_t at = 0; at < size(); ++at) {
        const auto& span = spans_[at];
        if (span.parent != SpanId{})
            nodes_[at].parent = find(span.parent, span.trace);
        if (isDate(span.startNs))
            timeRange_.include({span.startNs, span.startNs + span.durationNs()});
    }
    cutCycles();
    orderDepthFirst();
    findRequests(snapshot.dictionary);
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

void SpanTree::indexIds() {
    byId_.reserve(size());
    for (std::uint32_t at = 0; at < size(); ++at) {
        const auto& span = spans_[at];
        if (const auto first = firstWithId(span.id); first == kNoSpan) {
            byId_.insert(hashOf(span.id), at);
        } else {
            nodes_[at].sameId = std::exchange(nodes_[raw(first)].sameId, SpanIndex{at});
            byTraceAndId_.insert(hashOf(span.id, span.trace), at);
        }
    }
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
    // Siblings side by side, latest first, as a stack wants them. Group 0 holds the roots.
    const auto groupOf = [](SpanIndex parent) { return parent == kNoSpan ? 0 : raw(parent) + 1; };
    std::vector<std::uint32_t> bounds(size() + 3);
    for (const auto& node : nodes_)
        ++bounds[groupOf(node.parent) + 2];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    std::vector<SpanIndex> grouped(size());
    for (std::uint32_t at = 0; at < size(); ++at)
        grouped[bounds[groupOf(nodes_[at].parent) + 1]++] = SpanIndex{at};

    std::vector<SpanIndex> pending;
    const auto addChildren = [&](SpanIndex parent) {
        const auto group = groupOf(parent);
        const auto first = pending.insert(pending.end(), grouped.begin() + bounds[group],
                                          grouped.begin() + bounds[group + 1]);
        std::sort(first, pending.end(), [this](auto a, auto b) {
            return startOrder((*this)[b]) < startOrder((*this)[a]);
        });
    };
    order_.reserve(size());
    for (addChildren(kNoSpan); !pending.empty();) {
        const auto span = pending.back();
        pending.pop_back();
        auto& node = nodes_[raw(span)];
        node.position = static_cast<std::uint32_t>(order_.size());
        if (node.parent != kNoSpan)
            node.depth = depth(node.parent) + 1;
        else if (order_.empty() || (*this)[order_.back()].trace != (*this)[span].trace)
            traceStarts_.push_back(node.position);
        order_.push_back(span);
        addChildren(span);
    }
    traceStarts_.push_back(static_cast<std::uint32_t>(size()));
    for (auto at = size(); at-- > 0;)
        if (const auto& node = nodes_[raw(order_[at])]; node.parent != kNoSpan)
            nodes_[raw(node.parent)].size += node.size;
}

void SpanTree::findRequests(const data::Dictionary& dictionary) {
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
    for (const auto span : order_) {
        auto& node = nodes_[raw(span)];
        const auto kind = (*this)[span].kind;
        if (node.parent != kNoSpan)
            node.request =
                serviceOf(span) == serviceOf(node.parent) ? requestOf(node.parent) : span;
        else if (!isOrphan(span) || kind == data::SpanKind::Server ||
                 kind == data::SpanKind::Consumer)
            node.request = span;
    }
}

} // namespace spanfire::query
