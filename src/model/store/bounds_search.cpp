#include "model/store/bounds_search.h"

#include "model/store/record_blocks.h"
#include "model/store/sample_chunks.h"

#include <map>

namespace spanfire::store {
namespace {

struct SpanOutline {
    TraceId trace;
    SpanId id{};
    SpanId parent{};
    TimeRange time;
};

/// Follows ids from the bounds to traces, from those to their spans, and from those to profiles.
class BoundsSearch {
public:
    explicit BoundsSearch(Database& database) : database_(database) {}

    Result<void> addTracesOf(SpanId id, TraceId trace) {
        if (trace)
            traces_.insert(trace);
        if (id == SpanId{})
            return {};
        found_.spans.insert(id);
        // A span that has not arrived is known by its children.
        return visitSpansNear(absl::flat_hash_set<SpanId>{id}, [&](const SpanOutline& span) {
            if (span.id == id || span.parent == id)
                traces_.insert(span.trace);
        });
    }

    /// A sample is matched by the attributes of its span and that span's ancestors, so their trace
    /// is needed even if it lies outside the time.
    Result<void> addTracesIn(const TimeRange& time, const IdHolders& overlapping) {
        found_.rows.profiles = overlapping.profiles;
        absl::flat_hash_set<SpanId> linked;
        for (const auto profile : overlapping.profiles)
            SPANFIRE_TRY(visitLinks(profile, [&](const data::Link& link) {
                linked.insert({link.span, link.localRoot});
            }));
        linked.erase(SpanId{});
        const auto addTrace = [&](const SpanOutline& span) {
            if (span.time.overlaps(time) || linked.contains(span.id))
                traces_.insert(span.trace);
        };
        for (const auto block : overlapping.blocks)
            SPANFIRE_TRY(visitSpans(block, addTrace));
        return visitSpansNear(linked, addTrace);
    }

    Result<WithinBounds> finish() && {
        SPANFIRE_TRY(visitSpansNear(traces_, [&](const SpanOutline& span) {
            if (traces_.contains(span.trace))
                found_.spans.insert(span.id);
        }));
        SPANFIRE_TRY(addLinkingProfiles());
        SPANFIRE_TRY(visitSpansNear(found_.spans, [](const SpanOutline& /*span*/) {}));
        for (const auto& [block, spans] : blocks_)
            if (std::ranges::any_of(spans,
                                    [&](auto& span) { return found_.spans.contains(span.id); }))
                found_.rows.blocks.insert(block);
        return std::move(found_);
    }

private:
    /// Their links' own spans are kept too: a link falls back to its local root only if its span is
    /// unknown.
    Result<void> addLinkingProfiles() {
        SPANFIRE_TRY(lookUp(traces_));
        SPANFIRE_TRY(lookUp(found_.spans));
        std::vector<SpanId> linked;
        for (const auto profile : holders_.profiles)
            SPANFIRE_TRY(visitLinks(profile, [&](const data::Link& link) {
                if (found_.spans.contains(link.span) || found_.spans.contains(link.localRoot) ||
                    traces_.contains(link.trace)) {
                    found_.rows.profiles.insert(profile);
                    linked.push_back(link.span);
                }
            }));
        found_.spans.insert(linked.begin(), linked.end());
        found_.spans.erase(SpanId{});
        return {};
    }

    /// The index may name a row that is gone, which then has nothing to visit.
    template <class Visit>
    Result<void> visitLinks(std::int64_t profile, const Visit& visit) {
        const auto stored = database_.bytes("SELECT links FROM profile WHERE id = ?", {profile});
        if (stored.empty())
            return {};
        return decodeLinks(stored).map(
            [&](const DecodedLinks& decoded) { std::ranges::for_each(decoded.links, visit); });
    }

    template <class Visit>
    Result<void> visitSpans(std::int64_t block, const Visit& visit) {
        const auto [known, isNew] = blocks_.try_emplace(block);
        const auto stored =
            isNew ? database_.bytes("SELECT data FROM block WHERE id = ?", {block}) : "";
        if (!stored.empty()) {
            const auto spans = decodeRecords<data::Span>(stored);
            SPANFIRE_TRY(spans);
            for (const auto& span : *spans)
                known->second.push_back({span.trace, span.id, span.parent, timeCoveredBy(span)});
        }
        std::ranges::for_each(known->second, visit);
        return {};
    }

    template <class Id>
    Result<void> lookUp(const absl::flat_hash_set<Id>& ids) {
        std::vector<IdHash> hashes;
        for (const auto id : ids)
            if (const auto hash = hashOfId(id); lookedUp_.insert(hash).second)
                hashes.push_back(hash);
        return holdersOf(database_, std::move(hashes)).map([&](IdHolders more) {
            holders_.blocks.merge(more.blocks);
            holders_.profiles.merge(more.profiles);
        });
    }

    /// All spans of the blocks that may hold one of the ids, or an id that was looked up before.
    template <class Id, class Visit>
    Result<void> visitSpansNear(const absl::flat_hash_set<Id>& ids, const Visit& visit) {
        SPANFIRE_TRY(lookUp(ids));
        for (const auto block : holders_.blocks)
            SPANFIRE_TRY(visitSpans(block, visit));
        return {};
    }

    Database& database_;
    absl::flat_hash_set<IdHash> lookedUp_;
    IdHolders holders_; ///< Of those.
    std::map<std::int64_t, std::vector<SpanOutline>> blocks_;
    absl::flat_hash_set<TraceId> traces_;
    WithinBounds found_;
};

IdHolders rowsOverlapping(Database& database, const TimeRange& time) {
    IdHolders rows;
    database.run("SELECT block FROM span_block_time WHERE last_ns >= ? AND first_ns <= ?",
                 {time.firstNs, time.lastNs},
                 [&](const Row& row) { rows.blocks.insert(row.integer(0)); });
    database.run("SELECT id FROM profile_summary WHERE last_ns >= ? AND first_ns <= ?",
                 {time.firstNs, time.lastNs},
                 [&](const Row& row) { rows.profiles.insert(row.integer(0)); });
    return rows;
}

bool isMostOfTheSpans(Database& database, const IdHolders& rows) {
    constexpr std::int64_t kAlwaysFew = 16;
    return std::ssize(rows.blocks) > kAlwaysFew &&
           2 * std::ssize(rows.blocks) > database.integer("SELECT count(*) FROM span_block_time");
}

} // namespace

TimeRange timeCoveredBy(const data::Span& span) {
    return {span.startNs, span.startNs + span.durationNs()};
}

void writeBlockTime(Database& database, std::int64_t block, std::span<const data::Span> spans) {
    TimeRange time;
    for (const auto& span : spans)
        time.include(timeCoveredBy(span));
    database.run("INSERT INTO span_block_time VALUES (?, ?, ?)",
                 {block, time.firstNs, time.lastNs});
}

Result<std::optional<WithinBounds>> findWithinBounds(Database& database, const Extent& extent) {
    BoundsSearch search(database);
    if (extent.time) {
        auto overlapping = rowsOverlapping(database, *extent.time);
        if (!extent.spans)
            return WithinBounds{{.profiles = std::move(overlapping.profiles)}};
        if (isMostOfTheSpans(database, overlapping))
            return std::nullopt;
        SPANFIRE_TRY(search.addTracesIn(*extent.time, overlapping));
    }
    SPANFIRE_TRY(search.addTracesOf(extent.span, extent.trace));
    return std::move(search).finish().map(
        [](auto found) { return std::optional(std::move(found)); });
}

std::vector<std::int64_t> profilesOfEachShape(Database& database) {
    // The recursion steps from one shape to the next, however many profiles lie between.
    return database.integers(R"sql(
WITH RECURSIVE shapes (shape) AS (
    SELECT min(shape) FROM profile_summary UNION ALL
    SELECT (SELECT min(shape) FROM profile_summary WHERE shape > shapes.shape) FROM shapes
    WHERE shape IS NOT NULL)
SELECT id FROM shapes CROSS JOIN profile_summary
WHERE id IN (SELECT id FROM profile_summary WHERE shape = shapes.shape ORDER BY id LIMIT 2)
)sql");
}

} // namespace spanfire::store
