#include "model/query/overview.h"

#include "model/data/attributes.h"
#include "model/query/samples/combination.h"

#include <algorithm>
#include <map>

namespace spanfire::query {
namespace {

TypeTotal totalOf(const Dataset& data, const TypeEntry& entry) {
    Filter everything;
    const Combination combination(data, entry, {}, everything);
    TypeTotal total{entry.type};
    for (const auto& column : entry.columns) {
        const int sign = combination.termOf(column.profile).sign;
        if (sign != 0)
            total.total =
                wrappingAdd(total.total, sign > 0 ? column.total : wrappingAdd(~column.total, 1));
        total.kind = std::max(total.kind, column.kind);
    }
    return total;
}

} // namespace

Overview overview(const Dataset& data) {
    const auto& snapshot = data.snapshot();
    Overview result{.profiles = std::ssize(snapshot.profiles),
                    .spans = std::ssize(snapshot.spans),
                    .traces = static_cast<std::int64_t>(data.spans().traceCount()),
                    .logRecords = std::ssize(snapshot.logs),
                    .metricPoints = std::ssize(snapshot.metrics),
                    .time = data.timeRange(),
                    .sources = snapshot.sources};
    std::ranges::sort(result.sources);

    std::vector<SpanId> carried;
    for (const auto& stored : snapshot.profiles) {
        result.samples += std::ssize(stored.profile->samples);
        for (const auto& link : stored.profile->links)
            if (const auto id = link.span != SpanId{} ? link.span : link.localRoot; id != SpanId{})
                carried.push_back(id);
    }
    std::ranges::sort(carried);
    result.linkedSpans = std::unique(carried.begin(), carried.end()) - carried.begin();

    for (const auto& service : coverage(data))
        if (!service.service.empty())
            result.services.push_back(service.service);
    for (const auto& entry : data.types().all())
        result.types.push_back(totalOf(data, entry));
    return result;
}

std::vector<Coverage> coverage(const Dataset& data) {
    const auto& snapshot = data.snapshot();
    std::map<std::string_view, Coverage> byService;
    Memo<Coverage*> byResource;
    const auto of = [&](data::ResourceId resource) -> Coverage& {
        auto& known = byResource[raw(resource)];
        if (!known)
            known = &byService[data::serviceName(data.dictionary(), resource)];
        return *known;
    };
    for (const auto& span : snapshot.spans)
        ++of(span.resource).spans;
    for (const auto& log : snapshot.logs)
        ++of(log.resource).logRecords;
    for (const auto& point : snapshot.metrics)
        ++of(point.resource).metricPoints;
    for (Run run; run.profile < snapshot.profiles.size(); ++run.profile) {
        const auto& starts = *snapshot.profiles[run.profile].linkRows;
        for (run.link = 0; run.link + 1 < starts.size(); ++run.link) {
            const std::int64_t rows = starts[run.link + 1] - starts[run.link];
            const auto resource = data.links().resourceOf(run);
            if (rows == 0 && resource == data::ResourceId{})
                continue;
            auto& service = of(resource);
            service.samples += rows;
            service.taggedSamples += run.link != 0 ? rows : 0;
            service.linkedSamples += data.links().spanOf(run) != kNoSpan ? rows : 0;
        }
    }
    std::vector<Coverage> all;
    for (auto& [name, service] : byService) {
        service.service = name;
        all.push_back(std::move(service));
    }
    return all;
}

} // namespace spanfire::query
