#include "model/store/snapshot_builder.h"

#include "model/base/parallel.h"
#include "model/store/packing.h"
#include "model/store/profile_loader.h"
#include "model/store/record_blocks.h"

#include <atomic>

namespace spanfire::store {
namespace {

std::uint64_t newLineage() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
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

std::set<std::int64_t> segmentsWithWantedStacks(const NewRows& rows, std::int64_t format) {
    std::set<std::int64_t> segments;
    if (!rows.extent.stacks || format < kFirstIndexedFormat)
        return segments;
    if (rows.extent.allProfiles)
        segments.insert(rows.segments.begin(), rows.segments.end());
    for (const auto& profile : rows.profiles)
        if (profile.isWithinBounds)
            segments.insert(profile.segment);
    return segments;
}

/// The leading blocks that are decoded together.
std::span<const NewRows::Block> firstGroupOf(std::span<const NewRows::Block> blocks) {
    constexpr std::size_t kMostRecords = 1 << 15;
    constexpr std::size_t kMostBlocks = 1024;
    std::size_t count = 0;
    for (std::size_t records = 0;
         count < std::min(blocks.size(), kMostBlocks) && records < kMostRecords;)
        records += blocks[count++].records;
    return blocks.first(count);
}

} // namespace

/// Counts a profile as a hundred records.
class SnapshotBuilder::Progress {
public:
    static constexpr std::size_t kRecordsPerProfile = 100;

    Progress(const ReadControl& control, const NewRows& rows)
        : control_(control), total_(kRecordsPerProfile * rows.profiles.size()) {
        for (const auto& block : rows.blocks)
            total_ += block.records;
    }

    Result<void> add(std::size_t records) {
        done_ += records;
        if (control_.progress)
            control_.progress(done_, total_);
        return control_.stop.stop_requested() ? Result<void>(cancelled()) : Result<void>();
    }

private:
    const ReadControl& control_;
    std::size_t done_ = 0;
    std::size_t total_;
};

SnapshotBuilder::SnapshotBuilder(std::shared_ptr<SharedConnection> connection, const Extent& extent)
    : snapshot_{.extent = extent,
                .lineage = newLineage(),
                .chunks = std::make_shared<ChunkCache>(std::move(connection))} {}

bool SnapshotBuilder::canAdvanceTo(const CommitState& state) const {
    const auto dropped = state.dropped.segments - state_.dropped.segments;
    return state.format == state_.format && state.epoch - state_.epoch == dropped &&
           (dropped == 0 || forgottenSegments_ + dropped < dictionary_.segmentIds().size());
}

Result<std::shared_ptr<const Snapshot>> SnapshotBuilder::advanceTo(Database& database,
                                                                   const CommitState& state,
                                                                   const ReadControl& control) {
    if (std::exchange(state_, state).commit == state.commit)
        return latest_;
    const auto rows = listNewRows(database, state.format, snapshot_.extent, position_);
    SPANFIRE_TRY(rows);
    position_ = rows->end;
    snapshot_.extent = rows->extent;
    forgetSegmentsOtherThan(rows->segments);
    for (const auto& [id, source] : rows->sources) {
        sources_[id] = SourceId{static_cast<std::uint32_t>(snapshot_.sources.size())};
        snapshot_.sources.push_back(source);
    }

    dictionary_.fetch(database, rows->segments, segmentsWithWantedStacks(*rows, state.format));
    SPANFIRE_TRY(dictionary_.merge());
    Progress progress(control, *rows);
    SPANFIRE_TRY(addRecords(database, *rows, snapshot_.spans, progress));
    SPANFIRE_TRY(addRecords(database, *rows, snapshot_.logs, progress));
    SPANFIRE_TRY(addRecords(database, *rows, snapshot_.metrics, progress));
    SPANFIRE_TRY(addRecords(database, *rows, snapshot_.symbols, progress));
    SPANFIRE_TRY(addProfiles(database, *rows, progress));
    SPANFIRE_TRY(readSmallTables(database));

    snapshot_.storedDictionary = dictionary_.builder().dictionary();
    snapshot_.dictionary =
        withSymbols(snapshot_.storedDictionary, snapshot_.symbols.records.span());
    snapshot_.commit = state.commit;
    snapshot_.dropped = state.dropped;
    return latest_ = std::make_shared<const Snapshot>(snapshot_);
}

void SnapshotBuilder::forgetSegmentsOtherThan(std::span<const std::int64_t> kept) {
    const auto before = forgottenSegments_;
    for (const auto segment : dictionary_.segmentIds())
        if (!std::ranges::binary_search(kept, segment)) {
            dictionary_.forget(segment);
            ++forgottenSegments_;
        }
    if (forgottenSegments_ == before)
        return;
    snapshot_.lineage = newLineage();
    forgetRecords(snapshot_.spans, kept);
    forgetRecords(snapshot_.logs, kept);
    forgetRecords(snapshot_.metrics, kept);
    forgetRecords(snapshot_.symbols, kept);
    auto profiles = std::exchange(snapshot_.profiles, {});
    for (std::size_t at = 0; const auto& place : std::exchange(profiles_, {})) {
        if (std::ranges::binary_search(kept, place.segment)) {
            profiles_.push_back(place);
            snapshot_.profiles.push_back(std::move(profiles[at]));
        }
        ++at;
    }
}

template <class Record>
void SnapshotBuilder::forgetRecords(StoredRecords<Record>& stored,
                                    std::span<const std::int64_t> kept) {
    const auto all = std::exchange(stored, {});
    stored.records.makeRoom(all.size());
    auto& stretches = stretches_[kKindOf<Record>];
    for (std::size_t first = 0; const auto& stretch : std::exchange(stretches, {})) {
        if (std::ranges::binary_search(kept, stretch.segment)) {
            stretches.push_back(stretch);
            stored.records.append(all.records.span().subspan(first, stretch.records));
            stored.sources.append(all.sources.span().subspan(first, stretch.records));
        }
        first += stretch.records;
    }
}

Result<void> SnapshotBuilder::addProfiles(Database& database, const NewRows& rows,
                                          Progress& progress) {
    auto loaded = loadProfiles(
        database, state_.format, rows, dictionary_, *snapshot_.chunks,
        [&](std::size_t count) { return progress.add(count * Progress::kRecordsPerProfile); });
    SPANFIRE_TRY(loaded);
    std::ranges::move(*loaded, std::back_inserter(snapshot_.profiles));
    for (const auto& profile : rows.profiles)
        profiles_.push_back({profile.id, profile.segment});
    for (const auto& [profile, sourceRow] : rows.profileSources) {
        const auto source = sourceOf(sourceRow);
        SPANFIRE_TRY(source);
        if (const auto found = std::ranges::lower_bound(profiles_, profile, {}, &ProfilePlace::id);
            found != profiles_.end() && found->id == profile)
            snapshot_.profiles[found - profiles_.begin()].sources.push_back(*source);
    }
    return {};
}

/// Only one core can add to the dictionary. The others decode the next blocks meanwhile.
template <class Record>
Result<void> SnapshotBuilder::addRecords(Database& database, const NewRows& rows,
                                         StoredRecords<Record>& stored, Progress& progress) {
    struct Arrival {
        const NewRows::Block* listed = nullptr;
        MergedDictionary::Segment* segment = nullptr;
        SourceId source{};
        StoredBlock block;
        DecodedBlock<Record> decoded;
    };
    const auto decode = [&](Arrival& arrival) {
        return decodeBlock<Record>(std::exchange(arrival.block, {}),
                                   arrival.segment->stored.dictionary(), state_.format)
            .map([&](auto decoded) { arrival.decoded = std::move(decoded); });
    };
    const auto append = [&](Arrival& arrival) {
        if constexpr (std::is_same_v<Record, data::Span>)
            if (rows.bounded)
                std::erase_if(arrival.decoded.records,
                              [&](auto& span) { return !rows.bounded->spans.contains(span.id); });
        auto records = std::move(arrival.decoded).renumbered(arrival.segment->toMerged.value());
        auto& stretches = stretches_[kKindOf<Record>];
        if (stretches.empty() || stretches.back().segment != arrival.listed->segment)
            stretches.push_back({arrival.listed->segment});
        stretches.back().records += records.size();
        std::ranges::fill(stored.sources.extend(records.size()), arrival.source);
        stored.records.append(std::move(records));
    };

    std::vector<NewRows::Block> blocks;
    std::size_t total = 0;
    for (const auto& block : rows.blocks)
        if (block.kind == kKindOf<Record>)
            total += blocks.emplace_back(block).records;
    if (!rows.bounded && total > 0)
        stored.records.makeRoom(total);

    std::vector<Arrival> ready;
    for (std::span<const NewRows::Block> rest = blocks; !rest.empty() || !ready.empty();) {
        std::vector<Arrival> next;
        std::size_t records = 0;
        for (const auto& block : firstGroupOf(rest)) {
            const auto segment = dictionary_.segment(block.segment);
            SPANFIRE_TRY(segment);
            const auto source = sourceOf(block.source);
            SPANFIRE_TRY(source);
            next.push_back(
                {&block, *segment, *source, readBlock(database, block.id, state_.format)});
            records += block.records;
        }
        rest = rest.subspan(next.size());
        SPANFIRE_TRY(tryInParallel(1 + next.size(), [&](std::size_t job) -> Result<void> {
            if (job > 0)
                return decode(next[job - 1]);
            std::ranges::for_each(ready, append);
            return {};
        }));
        ready = std::move(next);
        SPANFIRE_TRY(progress.add(records));
    }
    return {};
}

Result<void> SnapshotBuilder::readSmallTables(Database& database) {
    snapshot_.hasSpans = database.integer("SELECT EXISTS (SELECT 1 FROM block WHERE segment IN "
                                          "(SELECT id FROM segment) AND kind = ?)",
                                          {raw(BlockKind::Spans)}) != 0;
    if (state_.format < kFirstIndexedFormat)
        return {};
    database.run("SELECT text FROM coverage ORDER BY id LIMIT -1 OFFSET ?",
                 {std::ssize(snapshot_.coverage)},
                 [&](const Row& row) { snapshot_.coverage.push_back(row.copy(0)); });
    return unpack(
               database.bytes("SELECT data FROM overview WHERE commit_number = ?", {state_.commit}))
        .map([&](std::string bytes) { snapshot_.overview = std::move(bytes); });
}

Result<SourceId> SnapshotBuilder::sourceOf(std::int64_t id) const {
    const auto found = sources_.find(id);
    return found != sources_.end() ? Result<SourceId>(found->second)
                                   : damaged("rows belong to a source that does not exist");
}

} // namespace spanfire::store
