#include "model/store/segment_writer.h"

#include "model/base/parallel.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/record_blocks.h"
#include "model/store/sample_chunks.h"

namespace spanfire::store {
namespace {

constexpr std::string_view kInsertBlock =
    "INSERT INTO block (segment, kind, source, keys, data) VALUES (?, ?, ?, ?, ?)";
constexpr std::size_t kBlockRecords = 8192;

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

void SegmentWriter::renumber(data::Profile& profile, const Entry& entry,
                             data::Translator& translate) {
    if (entry.batch.usesAllLocations &&
        builder_.dictionary().memoryBytes() == data::Dictionary().memoryBytes()) {
        builder_ = data::DictionaryBuilder(entry.batch.dictionary);
        return;
    }
    translate.apply(static_cast<data::ProfileHeader&>(profile));
    translate.apply(profile.samples.attributes);
    // A profiler sends the same stacks again and again. One lookup spares one for each of their
    // frames, functions and names.
    for (auto& stack : profile.samples.stack) {
        const auto [known, isNew] = stacks_.try_emplace(entry.stackKeys[raw(stack)]);
        if (isNew) {
            recallLocations(stack, entry, translate);
            known->second = translate(stack);
        }
        stack = known->second;
    }
}

/// A new stack is mostly made of locations that others have had.
void SegmentWriter::recallLocations(data::StackId stack, const Entry& entry,
                                    data::Translator& translate) {
    const auto& from = entry.batch.dictionary;
    for (; stack != data::StackId{} && !translate.knows(stack); stack = from[stack].parent) {
        const auto location = from[stack].location;
        if (translate.knows(location))
            continue;
        const auto [known, isNew] = locations_.try_emplace(entry.locationKeys[raw(location)]);
        if (isNew)
            known->second = translate(location);
        translate.learn(location, known->second);
    }
}

std::size_t SegmentWriter::gathered() const {
    return spans_.keys.size() + logs_.keys.size() + metrics_.keys.size() + symbols_.keys.size();
}

std::int64_t SegmentWriter::writeOriginal(std::int64_t source, std::string_view packed,
                                          data::ResourceId givenResource) {
    database_->run("INSERT INTO original VALUES (NULL, ?, ?, ?, ?)",
                   {id_, source, std::int64_t{raw(givenResource)}, Blob{packed}});
    return database_->integer("SELECT last_insert_rowid()");
}

std::int64_t SegmentWriter::writeProfile(const data::Profile& profile, Key key,
                                         std::int64_t original) {
    const data::ProfileHeader& header = profile;
    const auto id = database_->integer(
        "INSERT INTO profile (segment, key, original, samples, after_block, header, links) "
        "VALUES (?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM block), ?, ?) RETURNING id",
        {id_, static_cast<std::int64_t>(key), orNull(original != 0, original),
         std::ssize(profile.samples), Blob{encodeRecords(std::span(&header, 1))},
         Blob{encodeLinks(profile)}});
    std::vector<Chunk> chunks(chunkCount(profile.samples.size()));
    parallelFor(chunks.size(), [&](auto at) { chunks[at] = encodeChunk(profile.samples, at); });
    for (const auto& chunk : chunks)
        database_->run("INSERT INTO chunk VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                       {id, orNull(!chunk.time.empty(), chunk.time.firstNs),
                        orNull(!chunk.time.empty(), chunk.time.lastNs), Blob{chunk.stacks},
                        Blob{chunk.attributes}, Blob{chunk.times}, Blob{chunk.values}});
    return id;
}

template <class Record>
void SegmentWriter::flush(Gathered<Record>& gathered, BlockKind kind, std::int64_t source) {
    const std::span<const Record> records = gathered.records;
    for (std::size_t first = 0; first < records.size(); first += kBlockRecords) {
        const auto count = std::min(kBlockRecords, records.size() - first);
        const auto keys = encodeKeys(std::span(gathered.keys).subspan(first, count));
        database_->run(kInsertBlock, {id_, raw(kind), source, Blob{keys},
                                      Blob{encodeRecords(records.subspan(first, count))}});
    }
    gathered = {};
}

void SegmentWriter::flush(std::int64_t source) {
    if (const auto growth = encodeGrowth(stored_, builder_.dictionary()); !growth.empty())
        database_->run(kInsertBlock,
                       {id_, raw(BlockKind::Dictionary), nullptr, Blob{}, Blob{growth}});
    stored_ = builder_.dictionary();
    flush(spans_, BlockKind::Spans, source);
    flush(logs_, BlockKind::Logs, source);
    flush(metrics_, BlockKind::Metrics, source);
    flush(symbols_, BlockKind::Symbols, source);
}

} // namespace spanfire::store
