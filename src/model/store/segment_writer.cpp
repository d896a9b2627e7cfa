#include "model/store/segment_writer.h"

#include "model/base/parallel.h"
#include "model/store/bounds_search.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/id_index.h"
#include "model/store/profile_rows.h"
#include "model/store/record_blocks.h"
#include "model/store/sample_chunks.h"

namespace spanfire::store {
namespace {

constexpr std::string_view kInsertBlock =
    "INSERT INTO block (segment, kind, source, keys, data, dictionary) VALUES (?, ?, ?, ?, ?, ?) "
    "RETURNING id";
/// A question about one trace decodes a block or two.
constexpr std::size_t kBlockRecords = 2048;

Database::Parameter orNull(bool present, std::int64_t value) {
    return present ? Database::Parameter(value) : nullptr;
}

} // namespace

Result<std::unique_ptr<SegmentWriter>> SegmentWriter::open(Database& database,
                                                           std::int64_t segment) {
    return readDictionary(database, segment).map([&](const data::Dictionary& stored) {
        return std::unique_ptr<SegmentWriter>(new SegmentWriter(database, segment, stored));
    });
}

void SegmentWriter::readFrom(const data::Dictionary& dictionary, std::int64_t source) {
    from_ = &dictionary;
    source_ = source;
    toSegment_.emplace(dictionary, builder_);
    std::apply([](auto&... each) { (each.toOwn.reset(), ...); }, gathered_);
}

template <class Record>
void SegmentWriter::add(Record record, Key key) {
    auto& gathered = std::get<Gathered<Record>>(gathered_);
    // A metric's series come again with every export.
    if constexpr (kKindOf<Record> == BlockKind::Spans || kKindOf<Record> == BlockKind::Logs)
        renumberApart(
            record, gathered.toOwn ? *gathered.toOwn : gathered.toOwn.emplace(*from_, gathered.own),
            translator());
    else
        translator().apply(record);
    gathered.records.push_back(std::move(record));
    gathered.keys.push_back(key);
    if (gathered.keys.size() == kBlockRecords)
        writeBlock(gathered);
}

template void SegmentWriter::add(data::Span, Key);
template void SegmentWriter::add(data::LogRecord, Key);
template void SegmentWriter::add(data::MetricPoint, Key);
template void SegmentWriter::add(data::Symbol, Key);

void SegmentWriter::renumberStacks(std::vector<data::StackId>& stacks, const Entry& entry) {
    auto& translate = translator();
    if (entry.batch.usesAllLocations && dictionary().count<data::StackId>() == 1)
        translate.copyAllStacks();
    // A profiler sends the same stacks again and again. One lookup spares one for each of their
    // frames, functions and names.
    for (auto& stack : stacks) {
        if (!translate.knows(stack)) {
            const auto [known, isNew] = stacks_.try_emplace(entry.stackKeys[raw(stack)]);
            if (isNew) {
                recallLocations(stack, entry);
                known->second = translate(stack);
            }
            translate.learn(stack, known->second);
        }
        stack = translate(stack);
    }
}

/// A new stack is mostly made of locations that others have had.
void SegmentWriter::recallLocations(data::StackId stack, const Entry& entry) {
    auto& translate = translator();
    for (; !translate.knows(stack); stack = (*from_)[stack].parent) {
        const auto location = (*from_)[stack].location;
        if (translate.knows(location))
            continue;
        const auto [known, isNew] = locations_.try_emplace(entry.locationKeys[raw(location)]);
        if (isNew)
            known->second = translate(location);
        translate.learn(location, known->second);
    }
}

std::int64_t SegmentWriter::writeOriginal(std::string_view packed, data::ResourceId givenResource) {
    database_->run("UPDATE segment SET original_bytes = original_bytes + ? WHERE id = ?",
                   {std::ssize(packed), id_});
    return database_->integer(
        "INSERT INTO original VALUES (NULL, ?, ?, ?, ?) RETURNING id",
        {id_, source_, std::int64_t{raw(translator()(givenResource))}, Blob{packed}});
}

std::int64_t SegmentWriter::writeProfile(Entry& entry, std::size_t at, std::int64_t original) {
    auto profile = std::move(entry.batch.profiles[at]);
    data::ProfileHeader& header = profile;
    std::string labels;
    inParallel({[&] {
                    translator().apply(header);
                    renumberStacks(profile.samples.stack, entry);
                },
                [&] {
                    data::DictionaryBuilder own;
                    data::Translator(*from_, own).apply(profile.samples.attributes);
                    labels = encodeGrowth({}, own.dictionary());
                }});
    const auto id = database_->integer(
        "INSERT INTO profile (segment, key, original, samples, after_block, header, links, labels) "
        "VALUES (?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM block), ?, ?, ?) RETURNING id",
        {id_, static_cast<std::int64_t>(entry.profileKeys[at]), orNull(original != 0, original),
         std::ssize(profile.samples), Blob{encodeRecords<data::ProfileHeader>({&header, 1})},
         Blob{encodeLinks(profile)}, Blob{labels}});
    writeSummary(*database_, id, dictionary(), header, entry.profileSummaries[at]);
    countUnindexed(*database_, id_, profile.links.size());
    std::vector<Chunk> chunks(chunkCount(profile.samples.size()));
    parallelFor(chunks.size(),
                [&](auto chunk) { chunks[chunk] = encodeChunk(profile.samples, chunk); });
    for (const auto& chunk : chunks)
        database_->run("INSERT INTO chunk VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                       {id, orNull(!chunk.time.empty(), chunk.time.firstNs),
                        orNull(!chunk.time.empty(), chunk.time.lastNs), Blob{chunk.stacks},
                        Blob{chunk.attributes}, Blob{chunk.times}, Blob{chunk.values}});
    return id;
}

template <class Record>
void SegmentWriter::writeBlock(Gathered<Record>& gathered) {
    const std::span<const Record> records = gathered.records;
    if (records.empty())
        return;
    const auto id = database_->integer(
        kInsertBlock,
        {id_, raw(kKindOf<Record>), source_, Blob{encodeKeys(gathered.keys)},
         Blob{encodeRecords(records)}, Blob{encodeGrowth({}, gathered.own.dictionary())}});
    if constexpr (kKindOf<Record> == BlockKind::Spans) {
        writeBlockTime(*database_, id, records);
        countUnindexed(*database_, id_, records.size());
    }
    gathered = {};
}

Result<void> SegmentWriter::flush() {
    if (const auto growth = encodeGrowth(stored_, dictionary()); !growth.empty())
        database_->run(kInsertBlock,
                       {id_, raw(BlockKind::Dictionary), nullptr, Blob{}, Blob{growth}, nullptr});
    for (const auto& block : encodeStackGrowth(stored_, dictionary()))
        database_->run("INSERT INTO stack_block VALUES (NULL, ?, ?, ?)",
                       {id_, block.nodes, Blob{block.data}});
    stored_ = dictionary();
    std::apply([this](auto&... each) { (writeBlock(each), ...); }, gathered_);
    return indexIdsIfDue(*database_, id_);
}

} // namespace spanfire::store
