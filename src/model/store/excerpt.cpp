#include "model/store/excerpt.h"

#include "model/base/parallel.h"
#include "model/store/columns.h"
#include "model/store/packing.h"
#include "model/store/record_blocks.h"
#include "model/store/snapshot_builder.h"

#include <absl/container/flat_hash_set.h>

#include <set>

namespace spanfire::store {
namespace {

/// The first columns of a block of spans.
struct SpanIds {
    TraceId trace;
    SpanId id{};
    SpanId parent{};

    SPANFIRE_FIELDS(SpanIds, trace, id, parent);
};

template <class Part, class Whole>
Result<std::vector<Part>> decodeFirstColumns(std::string_view block) {
    const auto bytes = unpack(block);
    SPANFIRE_TRY(bytes);
    ByteReader from(*bytes);
    auto items = readColumns<Part>(from, columnCount<Whole>() - columnCount<Part>());
    if (!from.ok())
        return damaged("a block is cut short");
    return items;
}

/// Removes the rows that have nothing to do with one span or trace.
class Thinning {
public:
    Thinning(NewRows& rows, SpanId span, TraceId trace) : rows_(rows) {
        if (trace)
            traces_.insert(trace);
        if (span != SpanId{})
            ids_.insert(span);
    }

    Result<void> run() {
        SPANFIRE_TRY(findTraces());
        SPANFIRE_TRY(thinProfiles());
        for (std::size_t at = 0; at < spans_.size(); ++at)
            if (rows_.blocks[at].kind == BlockKind::Spans)
                SPANFIRE_TRY(thinSpans(rows_.blocks[at], spans_[at]));
        return {};
    }

private:
    Result<void> findTraces() {
        spans_.resize(rows_.blocks.size());
        SPANFIRE_TRY(tryInParallel(spans_.size(), [&](std::size_t at) -> Result<void> {
            if (rows_.blocks[at].kind != BlockKind::Spans)
                return {};
            return decodeFirstColumns<SpanIds, data::Span>(rows_.blocks[at].data)
                .map([&](auto all) { spans_[at] = std::move(all); });
        }));
        // A span that has not arrived is known by its children.
        for (const auto& block : spans_)
            for (const auto& span : block)
                if (ids_.contains(span.id) || ids_.contains(span.parent))
                    traces_.insert(span.trace);
        for (const auto& block : spans_)
            for (const auto& span : block)
                if (traces_.contains(span.trace))
                    ids_.insert(span.id);
        return {};
    }

    Result<void> thinProfiles() {
        const auto noLinks = encodeLinks({});
        std::vector<std::vector<data::Link>> bearing(rows_.profiles.size());
        SPANFIRE_TRY(tryInParallel(bearing.size(), [&](std::size_t at) {
            auto& profile = rows_.profiles[at];
            return decodeFirstColumns<data::Link, data::Link>(profile.links).map([&](auto links) {
                std::ranges::copy_if(links, std::back_inserter(bearing[at]), [&](const auto& link) {
                    return ids_.contains(link.span) || ids_.contains(link.localRoot) ||
                           traces_.contains(link.trace);
                });
                profile.skipsSamples = bearing[at].empty();
                if (profile.skipsSamples)
                    profile.links = noLinks;
            });
        }));
        // Keep the linked spans too: a link falls back to its local root only if its span is
        // unknown.
        for (const auto& links : bearing)
            for (const auto& link : links)
                ids_.insert(link.span);
        return {};
    }

    /// By id alone, since a link may name no trace and several traces may use its id.
    Result<void> thinSpans(NewRows::Block& block, const std::vector<SpanIds>& ids) const {
        const auto isKept = [&](const auto& span) { return ids_.contains(span.id); };
        std::vector<data::Span> kept;
        if (std::ranges::any_of(ids, isKept)) {
            const auto all = decodeRecords<data::Span>(block.data);
            SPANFIRE_TRY(all);
            std::ranges::copy_if(*all, std::back_inserter(kept), isKept);
        }
        block.data = encodeRecords<data::Span>(kept);
        block.records = kept.size();
        return {};
    }

    NewRows& rows_;
    std::vector<std::vector<SpanIds>> spans_; ///< By block.
    std::set<TraceId> traces_;
    absl::flat_hash_set<SpanId> ids_;
};

NewRows takeDictionaries(NewRows& rows) {
    const auto taken = std::ranges::stable_partition(
        rows.blocks, [](const auto& block) { return block.kind != BlockKind::Dictionary; });
    NewRows dictionaries;
    std::ranges::move(taken, std::back_inserter(dictionaries.blocks));
    rows.blocks.erase(taken.begin(), taken.end());
    return dictionaries;
}

} // namespace

Result<std::shared_ptr<const Snapshot>> readExcerpt(Database& database, SpanId span,
                                                    TraceId trace) {
    std::optional<SnapshotBuilder> builder;
    const bool allSamples = span == SpanId{} && !trace;
    const auto rows = readNewRows(database, {}, [&](NewRows& all) -> Result<void> {
        builder.emplace(all.end.segments > 1);
        std::erase_if(all.blocks, [&](const auto& block) {
            return block.kind == BlockKind::Logs || block.kind == BlockKind::Metrics ||
                   (allSamples && block.kind == BlockKind::Spans);
        });
        if (allSamples)
            return {};
        const auto dictionaries = takeDictionaries(all);
        return tryInParallel(2, [&](std::size_t job) {
            return job == 0 ? builder->extend(dictionaries).map([](const auto& /*snapshot*/) {})
                            : Thinning(all, span, trace).run();
        });
    });
    SPANFIRE_TRY(rows);
    return builder.value().extend(*rows);
}

} // namespace spanfire::store
