#include "model/analysis/operation_table.h"

#include "model/analysis/requests.h"
#include "model/base/memo.h"
#include "model/data/attributes.h"
#include "model/query/entities/traffic.h"
#include "model/query/selection/picking.h"
#include "model/query/spans/spans.h"

#include <algorithm>
#include <map>

namespace spanfire::analysis {
namespace {

Result<std::vector<query::SpanIndex>>
spansOfOperations(const query::Dataset& data, query::Selection selection, std::stop_token stop) {
    selection.span.reset();
    selection.trace.reset();
    selection.own = selection.byTime = false;
    if (!selection.hasBand()) // A band refers to the operation's spans, so it needs the operation.
        selection.operation.clear();
    return spansInScope(data, selection, {}, stop);
}

} // namespace

Result<std::vector<OperationRow>> operationTable(const query::Dataset& data,
                                                 const query::Selection& selection,
                                                 std::stop_token stop) {
    return spansOfOperations(data, selection, stop).and_then([&](const auto& spans) {
        return operationsOf(data, selection, spans, stop);
    });
}

Result<std::vector<OperationRow>> operationsOf(const query::Dataset& data,
                                               const query::Selection& selection,
                                               std::span<const query::SpanIndex> spans,
                                               std::stop_token stop) {
    const auto& tree = data.spans();
    const auto costs = query::spanCosts(data, selection, spans, stop);
    SPANFIRE_TRY(costs);
    const auto subtrees = query::withDescendants(tree, spans);
    const auto selfTimes = selfTimesNs(tree, subtrees);

    struct Gathered {
        OperationRow row;
        std::vector<std::int64_t> durations;
    };
    std::map<std::pair<data::StringId, std::string_view>, Gathered> byName;
    Memo<std::optional<std::string_view>> services;
    std::size_t inSubtrees = 0;
    for (const auto& cost : *costs) {
        const auto& span = tree[cost.span];
        auto& service = services[raw(span.resource)];
        if (!service)
            service = data::serviceName(data.dictionary(), span.resource);
        while (subtrees[inSubtrees] != cost.span)
            ++inSubtrees;
        auto& [row, durations] = byName[{span.name, *service}];
        durations.push_back(span.durationNs());
        row.errors += span.status == data::StatusCode::Error ? 1 : 0;
        row.totalNs += static_cast<double>(span.durationNs());
        row.selfNs += static_cast<double>(selfTimes[inSubtrees]);
        row.withDescendants += cost.withDescendants;
    }

    std::vector<OperationRow> rows;
    for (auto& [key, gathered] : byName) {
        auto& row = rows.emplace_back(gathered.row);
        row.name = data.dictionary()[key.first];
        row.service = key.second;
        row.count = std::ssize(gathered.durations);
        row.p50Ns = query::nearestRank(gathered.durations, 50);
        row.p95Ns = query::nearestRank(gathered.durations, 95);
    }
    std::ranges::sort(rows, {},
                      [](auto& row) { return std::tuple(-row.totalNs, row.service, row.name); });
    return rows;
}

} // namespace spanfire::analysis
