#include "model/store/snapshot_builder.h"

#include "model/base/parallel.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/record_blocks.h"

namespace spanfire::store {
namespace {

using Task = std::function<Result<void>()>;

Result<void> runAll(const std::vector<Task>& tasks) {
    std::vector<Result<void>> outcomes(tasks.size());
    parallelFor(tasks.size(), [&](std::size_t at) { outcomes[at] = tasks[at](); });
    for (const auto& outcome : outcomes)
        SPANFIRE_TRY(outcome);
    return {};
}

template <class Record>
Task decodingInto(std::vector<Record>& records, const NewRows::Block& block) {
    return [&] {
        return decodeRecords<Record>(block.data).map([&](auto all) { records = std::move(all); });
    };
}

/// Of two symbols for one location, the later holds.
data::Dictionary withSymbols(data::Dictionary dictionary, std::span<const data::Symbol> symbols) {
    if (symbols.empty())
        return dictionary;
    auto& table = std::get<data::Dictionary::tableOf<data::LocationId>()>(dictionary.tables);
    std::vector locations(table.items.begin(), table.items.end());
    for (const auto& symbol : symbols)
        locations[raw(symbol.location)].lines = symbol.lines;
    table.items = {};
    table.items.append(std::move(locations));
    return dictionary;
}

} // namespace

/// Each vector is parallel to the blocks or to the profiles of the new rows.
struct SnapshotBuilder::Decoded {
    std::vector<std::vector<data::Span>> spans;
    std::vector<std::vector<data::LogRecord>> logs;
    std::vector<std::vector<data::MetricPoint>> metrics;
    std::vector<std::vector<data::Symbol>> symbols;
    std::vector<data::Profile> profiles;
    std::vector<std::vector<std::uint32_t>> linkRows;

    /// Runs `other` beside the decoding.
    Result<void> decode(const NewRows& rows, Task other) {
        spans.resize(rows.blocks.size());
        logs.resize(rows.blocks.size());
        metrics.resize(rows.blocks.size());
        symbols.resize(rows.blocks.size());
        profiles.resize(rows.profiles.size());
        linkRows.resize(rows.profiles.size());
        std::vector<Task> tasks{std::move(other)};
        for (std::size_t at = 0; at < profiles.size(); ++at)
            tasks.emplace_back(
                [&, at] { return decodeOutline(rows.profiles[at], profiles[at], linkRows[at]); });
        for (std::size_t at = 0; at < rows.blocks.size(); ++at) {
            const auto& block = rows.blocks[at];
            if (block.kind == BlockKind::Spans)
                tasks.push_back(decodingInto(spans[at], block));
            else if (block.kind == BlockKind::Logs)
                tasks.push_back(decodingInto(logs[at], block));
            else if (block.kind == BlockKind::Metrics)
                tasks.push_back(decodingInto(metrics[at], block));
            else if (block.kind == BlockKind::Symbols)
                tasks.push_back(decodingInto(symbols[at], block));
            else if (block.kind != BlockKind::Dictionary)
                return damaged("a block is of no known kind");
        }
        SPANFIRE_TRY(runAll(tasks));

        tasks.clear();
        for (std::size_t at = 0; at < profiles.size(); ++at)
            for (std::size_t chunk = 0; chunk < rows.profiles[at].chunks.size(); ++chunk)
                tasks.emplace_back([&, at, chunk] {
                    return decodeChunk(rows.profiles[at].chunks[chunk], chunk,
                                       profiles[at].samples);
                });
        return runAll(tasks);
    }
};

SnapshotBuilder::SnapshotBuilder(bool mergeSegments) {
    if (mergeSegments)
        merged_.emplace();
}

Result<std::shared_ptr<const Snapshot>> SnapshotBuilder::extend(const NewRows& rows) {
    for (const auto& [id, source] : rows.sources) {
        sources_[id] = SourceId{static_cast<std::uint32_t>(snapshot_.sources.size())};
        snapshot_.sources.push_back(source);
    }
    Decoded decoded;
    SPANFIRE_TRY(decoded.decode(rows, [&] { return decodeDictionaries(rows); }));
    SPANFIRE_TRY(adopt(rows, decoded.spans, snapshot_.spans));
    SPANFIRE_TRY(adopt(rows, decoded.logs, snapshot_.logs));
    SPANFIRE_TRY(adopt(rows, decoded.metrics, snapshot_.metrics));
    SPANFIRE_TRY(adopt(rows, decoded.symbols, snapshot_.symbols));
    SPANFIRE_TRY(adoptProfiles(rows, decoded));

    if (merged_)
        snapshot_.storedDictionary = merged_->dictionary();
    else if (segments_.size() > 1)
        return damaged("rows belong to a segment that does not exist");
    else if (!segments_.empty())
        snapshot_.storedDictionary = segments_.begin()->second.reader.dictionary();
    snapshot_.dictionary =
        withSymbols(snapshot_.storedDictionary, snapshot_.symbols.records.span());
    snapshot_.commit = rows.end.commit;
    snapshot_.dropped = rows.dropped;
    return std::make_shared<const Snapshot>(snapshot_);
}

SnapshotBuilder::Segment& SnapshotBuilder::segment(std::int64_t id) {
    auto& found = segments_[id];
    if (merged_ && !found.toMerged)
        found.toMerged.emplace(found.reader.dictionary(), *merged_);
    return found;
}

Result<void> SnapshotBuilder::decodeDictionaries(const NewRows& rows) {
    for (const auto& block : rows.blocks)
        if (block.kind == BlockKind::Dictionary)
            SPANFIRE_TRY(segment(block.segment).reader.append(block.data));
    return {};
}

Result<SourceId> SnapshotBuilder::sourceOf(std::int64_t id) const {
    const auto found = sources_.find(id);
    return found != sources_.end() ? Result<SourceId>(found->second)
                                   : damaged("rows belong to a source that does not exist");
}

template <class Record>
Result<void> SnapshotBuilder::adopt(const NewRows& rows, std::vector<std::vector<Record>>& decoded,
                                    StoredRecords<Record>& stored) {
    std::size_t count = 0;
    for (const auto& records : decoded)
        count += records.size();
    stored.records.makeRoom(count);
    for (std::size_t at = 0; at < decoded.size(); ++at) {
        auto records = std::move(decoded[at]);
        if (records.empty())
            continue;
        auto& home = segment(rows.blocks[at].segment);
        const auto source = sourceOf(rows.blocks[at].source);
        SPANFIRE_TRY(source);
        if (!idsExist(home.reader.dictionary(), records))
            return damaged("records name entries that their dictionary lacks");
        if (home.toMerged)
            home.toMerged->apply(records);
        stored.sources.append(std::vector(records.size(), *source));
        stored.records.append(std::move(records));
    }
    return {};
}

Result<void> SnapshotBuilder::adoptProfiles(const NewRows& rows, Decoded& decoded) {
    for (std::size_t at = 0; at < rows.profiles.size(); ++at) {
        auto& profile = decoded.profiles[at];
        auto& home = segment(rows.profiles[at].segment);
        const auto& dictionary = home.reader.dictionary();
        if (!idsExist<data::ProfileHeader>(dictionary, profile) ||
            !idsExist(dictionary, profile.samples.stack) ||
            !idsExist(dictionary, profile.samples.attributes))
            return damaged("a profile names entries that its dictionary lacks");
        if (home.toMerged)
            home.toMerged->apply(profile);
        profiles_[rows.profiles[at].id] = snapshot_.profiles.size();
        snapshot_.profiles.push_back(
            {std::make_shared<const data::Profile>(std::move(profile)),
             std::make_shared<const std::vector<std::uint32_t>>(std::move(decoded.linkRows[at]))});
    }
    for (const auto& [profile, sourceRow] : rows.profileSources) {
        const auto source = sourceOf(sourceRow);
        SPANFIRE_TRY(source);
        if (const auto found = profiles_.find(profile); found != profiles_.end())
            snapshot_.profiles[found->second].sources.push_back(*source);
    }
    return {};
}

} // namespace spanfire::store
