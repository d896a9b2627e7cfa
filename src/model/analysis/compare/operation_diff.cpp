#include "model/analysis/compare/operation_diff.h"

#include "model/data/attributes.h"
#include "model/query/entities/entity_peers.h"

#include <absl/container/flat_hash_map.h>

namespace spanfire::analysis {
namespace {

using query::SpanIndex;

/// The first span of another service that lies directly under this one.
SpanIndex answerTo(const query::SpanTree& tree, SpanIndex span) {
    const auto below = tree.subtree(span);
    return below.size() > 1 && tree.isRequest(below[1]) ? below[1] : query::kNoSpan;
}

OperationChange describeOperation(const query::Dataset& data, SpanIndex example) {
    const auto& dictionary = data.dictionary();
    const auto& span = data.spans()[example];
    OperationChange row{std::string(data::serviceName(dictionary, span.resource)),
                        std::string(dictionary[span.name])};
    const auto answer = answerTo(data.spans(), example);
    row.isCall = span.kind == data::SpanKind::Client || span.kind == data::SpanKind::Producer ||
                 (answer != query::kNoSpan && !data.spans().isRequest(example));
    if (row.isCall && answer != query::kNoSpan)
        row.callee = data::serviceName(dictionary, data.spans()[answer].resource);
    else if (row.isCall)
        row.callee = query::peerNamedBy(dictionary, span.attributes);
    return row;
}

} // namespace

OperationIndex::OperationIndex(const query::Dataset& data, const PerSide<const Requests*>& sides)
    : bySpan_(data.spans().size()) {
    const auto& tree = data.spans();
    absl::flat_hash_map<std::pair<data::ResourceId, data::StringId>, std::uint32_t> byResource;
    absl::flat_hash_map<std::pair<std::string, data::StringId>, std::uint32_t> byService;
    for (const auto side : {kNext, kBase})
        for (const auto index : sides[side]->spans()) {
            const auto& span = tree[index];
            const auto [known, isNew] = byResource.try_emplace({span.resource, span.name});
            if (isNew) {
                auto row = describeOperation(data, index);
                known->second =
                    byService.try_emplace({row.service, span.name}, size()).first->second;
                if (known->second == size())
                    rows_.push_back(std::move(row));
            }
            bySpan_[raw(index)] = known->second;
        }
}

Result<std::vector<Change>> compareTimes(const query::SpanTree& tree, const OperationIndex& table,
                                         const PerSide<const Requests*>& sides, const Mix& mix,
                                         double alpha, std::stop_token stop) {
    const auto whole = static_cast<std::uint32_t>(table.size());
    const auto measure = [&](std::size_t side, std::uint32_t request, Tally& tally) {
        const auto spans = sides[side]->spansOf(request);
        const auto self = selfTimesNs(tree, spans);
        for (std::size_t at = 0; at < spans.size(); ++at)
            tally.add(table.of(spans[at]), static_cast<double>(self[at]));
        if (sides[side]->kinds()[request] != kNoRequest)
            tally.add(whole, static_cast<double>(tree[sides[side]->root(request)].durationNs()));
    };
    return compareMeans(mix, table.size() + 1, measure, alpha, stop);
}

} // namespace spanfire::analysis
