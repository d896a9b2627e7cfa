#include "model/query/spans/shared_ids.h"

#include "model/data/attributes.h"

#include <algorithm>

namespace spanfire::query {
namespace {

bool isCaller(const data::Span& span) {
    return span.kind == data::SpanKind::Client || span.kind == data::SpanKind::Producer;
}

} // namespace

SharedIds::SharedIds(std::span<const data::Span> spans, data::Dictionary dictionary,
                     std::vector<SpanIndex> sharing)
    : dictionary_(std::move(dictionary)) {
    const auto idsOf = [&](SpanIndex at) {
        return std::pair(spans[raw(at)].trace, spans[raw(at)].id);
    };
    std::ranges::sort(sharing, {}, idsOf);
    for (const auto index : sharing) {
        if (std::ranges::equal_range(sharing, idsOf(index), {}, idsOf).size() < 2)
            continue;
        const auto& span = spans[raw(index)];
        const auto service = data::serviceName(dictionary_, span.resource);
        const auto side = isCaller(span) ? Group::Callers : Group::Others;
        entries_.push_back({{span.trace, span.id, Group::Service, service}, span.startNs, index});
        entries_.push_back({{span.trace, span.id, side}, span.startNs, index});
    }
    // If a client and its server are in one service and start together, the server gets the work.
    std::ranges::sort(entries_, {}, [&](const Entry& entry) {
        return std::tuple(entry.key, entry.startNs, !isCaller(spans[raw(entry.span)]), entry.span);
    });
}

SpanIndex SharedIds::choose(TraceId trace, SpanId id, data::ResourceId resource,
                            std::int64_t timeNs) const {
    for (const auto& key :
         {Key{trace, id, Group::Service, data::serviceName(dictionary_, resource)},
          Key{trace, id, Group::Others}, Key{trace, id, Group::Callers}})
        if (const auto found = lastStartedBy(key, timeNs); found != kNoSpan)
            return found;
    return kNoSpan;
}

SpanIndex SharedIds::callerOf(const data::Span& span) const {
    return isCaller(span) ? kNoSpan
                          : lastStartedBy({span.trace, span.id, Group::Callers}, span.startNs);
}

/// The first, if all start later: clocks differ between hosts.
SpanIndex SharedIds::lastStartedBy(const Key& key, std::int64_t timeNs) const {
    const auto all = std::ranges::equal_range(entries_, key, {}, &Entry::key);
    if (all.empty())
        return kNoSpan;
    const auto later = std::ranges::upper_bound(all, timeNs, {}, &Entry::startNs);
    return (later == all.begin() ? later : later - 1)->span;
}

} // namespace spanfire::query
