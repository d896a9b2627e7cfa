#include "model/query/spans/trace_waterfall.h"

#include "model/data/attributes.h"
#include "model/query/entities/entity_peers.h"
#include "model/query/samples/samples.h"
#include "model/query/spans/critical_path.h"
#include "model/query/spans/spans.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>

namespace spanfire::query {
namespace {

/// A placeholder has an id and no span; two spans may have one id.
using RowsById = absl::flat_hash_map<std::pair<SpanId, SpanIndex>, std::uint32_t>;

/// A root, or the orphans that name one missing parent.
struct TopLevel {
    SpanId missing{};
    std::vector<SpanIndex> spans;
};

std::vector<TopLevel> topLevelsOf(const SpanTree& tree, TraceId trace) {
    std::vector<SpanIndex> tops;
    for (const auto span : tree.trace(trace))
        if (tree.parent(span) == kNoSpan)
            tops.push_back(span);
    std::ranges::stable_sort(tops, {}, [&](SpanIndex span) { return tree[span].startNs; });
    std::vector<TopLevel> levels;
    absl::flat_hash_map<SpanId, std::size_t> byParent;
    for (const auto span : tops) {
        const auto parent = tree[span].parent;
        // A parent that is here was cut off to break a cycle.
        const bool lost = tree.isOrphan(span) && tree.find(parent, trace) == kNoSpan;
        const auto at =
            lost ? byParent.try_emplace(parent, levels.size()).first->second : levels.size();
        if (at == levels.size())
            levels.push_back({lost ? parent : SpanId{}});
        levels[at].spans.push_back(span);
    }
    return levels;
}

void addSpanRows(const SpanTree& tree, const TopLevel& level, Waterfall& waterfall) {
    auto& rows = waterfall.rows;
    const auto top = static_cast<std::uint32_t>(rows.size());
    const bool placeholder = level.missing != SpanId{};
    if (placeholder)
        rows.push_back({.id = level.missing, .parent = top});
    for (const auto first : level.spans) {
        const auto firstRow = static_cast<std::uint32_t>(rows.size());
        for (const auto index : tree.subtree(first)) {
            const auto& span = tree[index];
            TraceRow row{.span = index,
                         .id = span.id,
                         .parent = index == first ? top
                                                  : firstRow + tree.position(tree.parent(index)) -
                                                        tree.position(first),
                         .depth = tree.depth(index) + (placeholder ? 1 : 0),
                         .time = timeOf(span),
                         .failed = span.status == data::StatusCode::Error};
            for (const auto& event : span.events)
                row.eventTimes.push_back(event.timeNs);
            std::ranges::sort(row.eventTimes);
            waterfall.errors += row.failed ? 1 : 0;
            ++waterfall.spans;
            rows.push_back(std::move(row));
        }
        if (placeholder)
            rows[top].time.include(rows[firstRow].time);
    }
}

/// A span without a date must not stretch the axis of those with one back to 1970.
TimeRange axisOf(const std::vector<TraceRow>& rows) {
    TimeRange dated;
    TimeRange all;
    for (const auto& row : rows) {
        all.include(row.time);
        if (isDate(row.time.firstNs))
            dated.include(row.time);
    }
    return dated.empty() ? all : dated;
}

void addSampleCosts(const Dataset& data, const SampleSet& samples, const RowsById& byId,
                    std::vector<TraceRow>& rows) {
    for (const auto& group : samples.groups) {
        auto stored = data.rowsOf(group.run);
        const auto found =
            byId.find({group.span == kNoSpan ? data.linksOf(group.run.profile)[group.run.link].span
                                             : data.spans()[group.span].id,
                       group.span});
        if (found == byId.end())
            continue;
        auto& row = rows[found->second];
        row.own += group.cost;
        for (const auto& sample : samples.samplesOf(group))
            if (const auto time = stored.seek(sample.row).timeNs(); time != 0)
                row.sampleTimes.push_back(time);
    }
    for (auto& row : rows)
        std::ranges::sort(row.sampleTimes);
}

void addLogMarks(const Dataset& data, const RowsById& byId, Waterfall& waterfall) {
    const auto& snapshot = data.snapshot();
    std::vector<std::uint32_t> found;
    for (std::uint32_t at = 0; at < snapshot.logs.size(); ++at)
        if (snapshot.logs[at].trace == waterfall.trace)
            found.push_back(at);
    std::ranges::stable_sort(found, {}, [&](auto at) { return snapshot.logs[at].bestTimeNs(); });
    for (const auto at : found) {
        const auto& log = snapshot.logs[at];
        const auto known = byId.find(
            {log.span, data.spans().findFrom(log.span, log.trace, log.resource, log.bestTimeNs())});
        auto& row = waterfall.rows[known == byId.end() ? 0 : known->second];
        row.logs.push_back(at);
        row.logTimes.push_back(snapshot.logs[at].bestTimeNs());
    }
}

void sumUpRows(std::vector<TraceRow>& rows) {
    for (auto at = rows.size(); at-- > 0;) {
        auto& row = rows[at];
        row.withDescendants += row.own;
        if (row.parent == at)
            continue;
        auto& parent = rows[row.parent];
        parent.size += row.size;
        parent.criticalWithDescendants.include(row.criticalWithDescendants);
        parent.withDescendants += row.withDescendants;
        parent.failedBelow = parent.failedBelow || row.failed || row.failedBelow;
    }
}

/// Whose time it is while the trace waits for this span itself.
ServiceShare ownerOfTime(const Dataset& data, SpanIndex index) {
    const auto& tree = data.spans();
    const auto serviceOf = [&](SpanIndex span) {
        return data::serviceName(data.dictionary(), tree[span].resource);
    };
    const auto own = serviceOf(index);
    if (tree[index].kind != data::SpanKind::Client)
        return {std::string(own)};
    const auto children = tree.children(index);
    for (const auto child : children)
        if (const auto callee = serviceOf(child); callee != own)
            return {fmt::format("{} → {}", own, callee), true};
    if (children.empty() && !tree.isRequest(index))
        if (auto peer = peerOrStoreNamedBy(data.dictionary(), tree[index].attributes);
            !peer.empty())
            return {std::move(peer)};
    return {std::string(own)};
}

void breakDownByService(const Dataset& data, const std::vector<CriticalStep>& steps,
                        Waterfall& waterfall) {
    struct Gathered {
        ServiceShare share;
        std::int64_t longestNs = 0;
        std::size_t place = 0;
    };
    std::map<std::string, Gathered> byName;
    absl::flat_hash_set<data::ResourceId> resources;
    for (const auto span : data.spans().trace(waterfall.trace))
        if (const auto resource = data.spans()[span].resource; resources.insert(resource).second)
            byName.try_emplace(std::string(data::serviceName(data.dictionary(), resource)));
    std::vector<const Gathered*> owners;
    absl::flat_hash_map<SpanIndex, Gathered*> bySpan;
    for (const auto& [span, time] : steps) {
        auto& known = bySpan[span];
        if (!known) {
            const auto found = ownerOfTime(data, span);
            known = &byName[found.name];
            known->share.isBetweenServices = found.isBetweenServices;
        }
        auto& owner = *known;
        owner.share.criticalNs += time.lengthNs();
        if (time.lengthNs() > owner.longestNs) {
            owner.longestNs = time.lengthNs();
            owner.share.longestStep = span;
        }
        owners.push_back(&owner);
    }
    for (auto& [name, gathered] : byName) {
        gathered.share.name = name;
        waterfall.services.push_back(gathered.share);
    }
    std::ranges::stable_sort(waterfall.services, std::greater(), &ServiceShare::criticalNs);
    for (std::size_t at = 0; at < waterfall.services.size(); ++at)
        byName[waterfall.services[at].name].place = at;
    auto& path = waterfall.criticalPath;
    for (std::size_t at = 0; at < steps.size(); ++at)
        if (at > 0 && owners[at] == owners[at - 1] &&
            path.back().time.lastNs == steps[at].time.firstNs)
            path.back().time.lastNs = steps[at].time.lastNs;
        else
            path.push_back({steps[at].time, owners[at]->place});
}

void markCriticalPath(const Dataset& data, const RowsById& byId, Waterfall& waterfall) {
    const auto& tree = data.spans();
    std::vector<SpanIndex> tops;
    for (const auto span : tree.trace(waterfall.trace))
        if (tree.parent(span) == kNoSpan && timeOf(tree[span]).overlaps(waterfall.time))
            tops.push_back(span);
    const auto steps = criticalPath(tree, tops);
    for (const auto& [span, time] : steps) {
        auto& row = waterfall.rows[byId.at({tree[span].id, span})];
        row.critical.push_back(time);
        row.criticalWithDescendants.include(time);
    }
    breakDownByService(data, steps, waterfall);
}

} // namespace

std::int64_t criticalNs(const TraceRow& row) {
    std::int64_t sumNs = 0;
    for (const auto& part : row.critical)
        sumNs += part.lengthNs();
    return sumNs;
}

std::optional<std::uint32_t> Waterfall::rowOf(SpanId id, SpanIndex span) const {
    auto found = span == kNoSpan ? rows.end() : std::ranges::find(rows, span, &TraceRow::span);
    if (found == rows.end())
        found = std::ranges::find(rows, id, &TraceRow::id);
    if (found == rows.end())
        return std::nullopt;
    return found - rows.begin();
}

Selection measureOf(const Selection& selection) {
    return {.type = selection.type,
            .kind = selection.kind,
            .focus = selection.focus,
            .ignore = selection.ignore,
            .hide = selection.hide,
            .hideLibraries = selection.hideLibraries};
}

Result<Waterfall> waterfallOf(const Dataset& data, TraceId trace, const Selection& selection,
                              std::stop_token stop) {
    Waterfall waterfall{.trace = trace};
    waterfall.rows.reserve(data.spans().trace(trace).size());
    for (const auto& level : topLevelsOf(data.spans(), trace))
        addSpanRows(data.spans(), level, waterfall);
    if (waterfall.rows.empty())
        return waterfall;
    waterfall.time = axisOf(waterfall.rows);
    RowsById byId;
    for (std::uint32_t at = 0; at < waterfall.rows.size(); ++at)
        byId.try_emplace({waterfall.rows[at].id, waterfall.rows[at].span}, at);

    auto measure = measureOf(selection);
    measure.trace = trace;
    const auto samples =
        selectSamples(data, measure, {.keepSamples = true, .buildTree = false}, stop);
    SPANFIRE_TRY(samples);
    if (samples->type)
        waterfall.type = samples->type->type;
    addSampleCosts(data, *samples, byId, waterfall.rows);
    addLogMarks(data, byId, waterfall);
    markCriticalPath(data, byId, waterfall);
    sumUpRows(waterfall.rows);
    return waterfall;
}

Result<TraceChoice> chooseTrace(const Dataset& data, const Selection& selection, TraceId preferred,
                                Example otherwise, std::stop_token stop) {
    const auto spans = selectSpans(data, selection, stop);
    SPANFIRE_TRY(spans);
    const auto& tree = data.spans();
    if (spans->empty())
        return TraceChoice{};
    const auto example =
        tree[std::ranges::max(*spans, {}, [&](SpanIndex span) {
            return otherwise == Example::Slowest ? tree[span].durationNs() : tree[span].endNs;
        })].trace;
    const bool kept = example != preferred && std::ranges::any_of(*spans, [&](SpanIndex span) {
                          return tree[span].trace == preferred;
                      });
    return TraceChoice{kept ? preferred : example, kept};
}

} // namespace spanfire::query
