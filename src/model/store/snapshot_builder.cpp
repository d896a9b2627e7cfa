#include "model/store/snapshot_builder.h"

#include "model/base/parallel.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/record_blocks.h"

namespace spanfire::store {
namespace {

using Task = std::function<Result<void>()>;

Result<void> runAll(const std::vector<Task>& tasks) {
    return tryInParallel(tasks.size(), [&](std::size_t at) { return tasks[at](); });
}

void addChunkDecoding(std::vector<Task>& tasks, const NewRows::Profile& stored,
                      const data::Dictionary& dictionary, data::Profile& profile) {
    const auto check = [](bool exist) {
        return exist ? Result<void>()
                     : damaged("a profile names entries that its dictionary lacks");
    };
    tasks.emplace_back(
        [&, check] { return check(idsExist<data::ProfileHeader>(dictionary, profile)); });
    for (std::size_t chunk = 0; chunk < stored.chunks.size(); ++chunk)
        tasks.emplace_back([&, check, chunk] {
            auto& samples = profile.samples;
            const auto exist = [&]<class Id>(const std::vector<Id>& column) {
                return raw(std::ranges::max(rowsOf(std::span(column), chunk))) <
                       dictionary.count<Id>();
            };
            return decodeChunk(stored.chunks[chunk], chunk, samples).and_then([&] {
                return check(exist(samples.stack) && exist(samples.attributes));
            });
        });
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

/// Room for the new records of one kind, which their blocks then fill in any order.
template <class Record>
class SnapshotBuilder::Arrivals {
public:
    Arrivals(BlockKind kind, StoredRecords<Record>& stored) : kind_(kind), stored_(&stored) {}

    Result<void> makeRoom(const NewRows& rows, const SnapshotBuilder& builder) {
        std::size_t count = 0;
        for (const auto& block : rows.blocks)
            count += block.kind == kind_ ? block.records : 0;
        auto records = stored_->records.extend(count);
        for (const auto& block : rows.blocks) {
            if (block.kind != kind_)
                continue;
            const auto source = builder.sourceOf(block.source);
            SPANFIRE_TRY(source);
            std::ranges::fill(stored_->sources.extend(block.records), *source);
            places_.emplace_back(&block, records.first(block.records));
            records = records.subspan(block.records);
        }
        return {};
    }

    void addDecoding(std::vector<Task>& tasks, SnapshotBuilder& builder) const {
        for (const auto& place : places_)
            tasks.emplace_back([&place, &home = builder.segment(place.first->segment)] {
                return decode(place.first->data, home.reader.dictionary(), place.second);
            });
    }

    void translate(SnapshotBuilder& builder) const {
        for (const auto& [block, records] : places_)
            if (auto& translator = builder.segment(block->segment).toMerged)
                for (auto& record : records)
                    translator->apply(record);
    }

private:
    static Result<void> decode(std::string_view block, const data::Dictionary& dictionary,
                               std::span<Record> place) {
        auto records = decodeRecords<Record>(block, dictionary);
        SPANFIRE_TRY(records);
        if (records->size() != place.size())
            return damaged("a block's records and keys differ in number");

        std::ranges::move(*records, place.begin());
        return {};
    }

    BlockKind kind_;
    StoredRecords<Record>* stored_;
    std::vector<std::pair<const NewRows::Block*, std::span<Record>>> places_;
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
    SPANFIRE_TRY(decode(rows));
    for (const auto& [profile, sourceRow] : rows.profileSources) {
        const auto source = sourceOf(sourceRow);
        SPANFIRE_TRY(source);
        if (const auto found = profiles_.find(profile); found != profiles_.end())
            snapshot_.profiles[found->second].sources.push_back(*source);
    }
    if (merged_)
        snapshot_.storedDictionary = merged_->dictionary();
    else if (segments_.size() > 1)
        return damaged("rows belong to a segment that does not exist");
    else if (!segments_.empty())
        snapshot_.storedDictionary = segments_.begin()->second.reader.dictionary();
    snapshot_.dictionary =
        withSymbols(snapshot_.storedDictionary, snapshot_.symbols.records.span());
    snapshot_.commit = rows.end.commit;
    snapshot_.coverage = rows.coverage;
    snapshot_.dropped = rows.dropped;
    return std::make_shared<const Snapshot>(snapshot_);
}

SnapshotBuilder::Segment& SnapshotBuilder::segment(std::int64_t id) {
    auto& found = segments_[id];
    if (merged_ && !found.toMerged)
        found.toMerged.emplace(found.reader.dictionary(), *merged_);
    return found;
}

void SnapshotBuilder::addDictionaryDecoding(std::vector<Task>& tasks, const NewRows& rows) {
    std::map<std::int64_t, std::vector<std::string_view>> bySegment;
    for (const auto& block : rows.blocks)
        if (block.kind == BlockKind::Dictionary)
            bySegment[block.segment].push_back(block.data);
    for (const auto& [id, blocks] : bySegment)
        tasks.emplace_back([&reader = segment(id).reader, blocks = blocks]() -> Result<void> {
            for (const auto block : blocks)
                SPANFIRE_TRY(reader.append(block));
            return {};
        });
}

Result<SourceId> SnapshotBuilder::sourceOf(std::int64_t id) const {
    const auto found = sources_.find(id);
    return found != sources_.end() ? Result<SourceId>(found->second)
                                   : damaged("rows belong to a source that does not exist");
}

/// Runs in two rounds on all cores. The first decodes the dictionaries and allocates room for the
/// records; the second decodes the rest.
Result<void> SnapshotBuilder::decode(const NewRows& rows) {
    for (const auto& block : rows.blocks)
        if (block.kind < BlockKind::Dictionary || block.kind > BlockKind::Symbols)
            return damaged("a block is of no known kind");
    std::tuple arrivals{Arrivals(BlockKind::Spans, snapshot_.spans),
                        Arrivals(BlockKind::Logs, snapshot_.logs),
                        Arrivals(BlockKind::Metrics, snapshot_.metrics),
                        Arrivals(BlockKind::Symbols, snapshot_.symbols)};
    const auto forEachKind = [&](const auto& visit) {
        std::apply([&](auto&... each) { (visit(each), ...); }, arrivals);
    };
    std::vector<data::Profile> profiles(rows.profiles.size());
    std::vector<std::vector<std::uint32_t>> linkRows(rows.profiles.size());

    std::vector<Task> tasks;
    addDictionaryDecoding(tasks, rows);
    forEachKind(
        [&](auto& each) { tasks.emplace_back([&] { return each.makeRoom(rows, *this); }); });
    for (std::size_t at = 0; at < profiles.size(); ++at)
        tasks.emplace_back(
            [&, at] { return decodeOutline(rows.profiles[at], profiles[at], linkRows[at]); });
    SPANFIRE_TRY(runAll(std::exchange(tasks, {})));

    forEachKind([&](auto& each) { each.addDecoding(tasks, *this); });
    for (std::size_t at = 0; at < profiles.size(); ++at)
        addChunkDecoding(tasks, rows.profiles[at],
                         segment(rows.profiles[at].segment).reader.dictionary(), profiles[at]);
    SPANFIRE_TRY(runAll(tasks));

    forEachKind([&](auto& each) { each.translate(*this); });
    for (std::size_t at = 0; at < profiles.size(); ++at) {
        if (auto& translator = segment(rows.profiles[at].segment).toMerged)
            translator->apply(profiles[at]);
        profiles_[rows.profiles[at].id] = snapshot_.profiles.size();
        snapshot_.profiles.push_back(
            {std::make_shared<const data::Profile>(std::move(profiles[at])),
             std::make_shared<const std::vector<std::uint32_t>>(std::move(linkRows[at]))});
    }
    return {};
}

} // namespace spanfire::store
