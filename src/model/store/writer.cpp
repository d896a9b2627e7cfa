#include "model/store/writer.h"

#include "model/base/time.h"
#include "model/store/also_imported.h"
#include "model/store/backlog.h"
#include "model/store/provenance.h"

#include <limits>

namespace spanfire::store {
namespace {

constexpr std::int64_t kSegmentBytes = std::int64_t{256} << 20;
/// Under a size limit, about this share of it is dropped at a time.
constexpr std::int64_t kSegmentsPerLimit = 8;
/// A generous guess at a stored record, to tell when gathered ones may fill a segment.
constexpr std::int64_t kRecordBytes = 256;

/// Imported data is never dropped, and one segment spares readers the merging of dictionaries.
std::int64_t segmentBytesFor(Arrival arrival, std::int64_t limit) {
    if (arrival == Arrival::Imported)
        return std::numeric_limits<std::int64_t>::max();
    return limit > 0 ? std::min(kSegmentBytes, limit / kSegmentsPerLimit) : kSegmentBytes;
}

} // namespace

Result<std::unique_ptr<Writer>> Writer::open(Database& database) {
    std::unique_ptr<Writer> writer(new Writer(database));
    for (const std::int64_t received : {0, 1}) {
        auto& known = received != 0 ? writer->received_ : writer->imported_;
        for (const auto segment :
             database.integers("SELECT id FROM segment WHERE received = ?", {received}))
            SPANFIRE_TRY(writer->forEachKey(segment, [&](Key key) { known.insert(key); }));
    }
    return writer;
}

Result<std::vector<Receipt>> Writer::append(std::span<Entry> entries, std::uint64_t maxBytes) {
    const auto limit = static_cast<std::int64_t>(maxBytes);
    const auto changesBefore = database_->integer("SELECT total_changes()");
    std::vector<Receipt> receipts;
    while (receipts.size() < entries.size()) {
        const auto& first = entries[receipts.size()];
        const auto segmentBytes = segmentBytesFor(first.arrival, limit);
        const auto opened = segmentFor(first.arrival, segmentBytes);
        SPANFIRE_TRY(opened);
        auto& segment = **opened;
        const auto source = sourceIdOf(*database_, first.batch.source);
        const auto bytesBefore = usedBytes();
        const auto sharesBlock = [&](const Entry& next) {
            const auto gathered = static_cast<std::int64_t>(segment.gathered()) * kRecordBytes;
            return next.arrival == first.arrival && next.batch.source == first.batch.source &&
                   next.batch.profiles.empty() &&
                   gathered < std::min(segmentBytes, kSegmentBytes) / 2;
        };
        do
            receipts.push_back(add(entries[receipts.size()], segment, source));
        while (receipts.size() < entries.size() && sharesBlock(entries[receipts.size()]));
        segment.flush(source);
        if (const auto grown = usedBytes() - bytesBefore; grown > 0)
            database_->run("UPDATE segment SET bytes = bytes + ?, written_ns = ? WHERE id = ?",
                           {grown, nowNs(), segment.id()});
    }
    Counts received;
    for (std::size_t at = 0; at < entries.size(); ++at)
        if (entries[at].arrival == Arrival::Received)
            received += receipts[at].added;
    addToBacklog(*database_, received);
    // An import alone never triggers retention, since only a receiver reports dropped data.
    if (limit > 0 && received != Counts{})
        SPANFIRE_TRY(dropOldest(limit));
    if (database_->integer("SELECT total_changes()") != changesBefore)
        database_->run("UPDATE state SET commit_number = commit_number + 1");
    return receipts;
}

Result<SegmentWriter*> Writer::segmentFor(Arrival arrival, std::int64_t segmentBytes) {
    const std::int64_t received = arrival == Arrival::Received ? 1 : 0;
    auto id = database_->integer("SELECT id FROM (SELECT id, bytes FROM segment WHERE received = ? "
                                 "ORDER BY id DESC LIMIT 1) WHERE bytes <= ?",
                                 {received, segmentBytes});
    if (id == 0)
        id = database_->integer("INSERT INTO segment VALUES (NULL, ?, 0, ?) RETURNING id",
                                {received, nowNs()});
    auto& segment = open_[arrival];
    if (!segment || segment->id() != id) {
        auto opened = SegmentWriter::open(*database_, id);
        SPANFIRE_TRY(opened);
        segment = std::move(*opened);
    }
    return segment.get();
}

Receipt Writer::add(Entry& entry, SegmentWriter& segment, std::int64_t source) {
    Receipt receipt;
    data::Translator translate(entry.batch.dictionary, segment.dictionary());
    const auto addNew = [&](auto& records, const std::vector<Key>& keys,
                            std::int64_t Counts::* count) {
        for (std::size_t at = 0; at < records.size(); ++at) {
            const bool adds = isNew(keys[at], entry.arrival, source);
            // Named, because GCC 12 applies .* to a copy of a conditional expression.
            auto& counts = adds ? receipt.added : receipt.repeated;
            ++(counts.*count);
            if (adds) {
                translate.apply(records[at]);
                segment.add(std::move(records[at]), keys[at]);
            }
        }
    };
    addNew(entry.batch.spans, entry.spanKeys, &Counts::spans);
    addNew(entry.batch.logs, entry.logKeys, &Counts::logs);
    addNew(entry.batch.metrics, entry.metricKeys, &Counts::metricPoints);
    addNew(entry.batch.symbols, entry.symbolKeys, &Counts::symbols);
    addProfiles(entry, segment, source, translate, receipt);
    for (const auto& text : entry.batch.coverage)
        database_->run("INSERT INTO coverage (text) SELECT ?1 WHERE NOT EXISTS "
                       "(SELECT 1 FROM coverage WHERE text = ?1)",
                       {text});
    receipt.extendsEarlierReading =
        receipt.added.profiles > 0 && isFromEarlierFormat(*database_, source);
    return receipt;
}

void Writer::addProfiles(Entry& entry, SegmentWriter& segment, std::int64_t source,
                         data::Translator& translate, Receipt& receipt) {
    std::int64_t original = 0;
    for (std::size_t at = 0; at < entry.batch.profiles.size(); ++at) {
        auto profile = std::move(entry.batch.profiles[at]);
        const auto key = entry.profileKeys[at];
        auto id = profileWithKey(*database_, key);
        (id == 0 ? receipt.added : receipt.repeated) +=
            {.profiles = 1, .samples = std::ssize(profile.samples)};
        if (id != 0 && entry.arrival == Arrival::Imported)
            markProfileImported(*database_, id, source);
        if (id != 0 && deliveryOf(*database_, id, source) != 0)
            continue;
        if (original == 0 && !entry.batch.original.empty())
            original =
                segment.writeOriginal(source, entry.batch.original, translate(entry.givenResource));
        if (id == 0) {
            segment.renumber(profile, entry, translate);
            id = segment.writeProfile(profile, key, original);
        }
        addDelivery(*database_, id, source, original);
    }
}

Result<void> Writer::dropOldest(std::int64_t maxBytes) {
    const auto roomForLog = maxBytes / 10;
    bool dropped = false;
    while (usedBytes() > maxBytes - roomForLog) {
        // The newest stays, so what is acknowledged now is stored.
        const auto oldest = database_->integer(
            "SELECT min(id) FROM segment WHERE received HAVING min(id) < max(id)");
        if (oldest == 0)
            break;
        database_->run("UPDATE state SET dropped_segments = dropped_segments + 1,"
                       " dropped_bytes = dropped_bytes + bytes, dropped_until_ns = written_ns "
                       "FROM segment WHERE id = ?",
                       {oldest});
        SPANFIRE_TRY(drop(oldest));
        dropped = true;
    }
    const auto pageBytes = std::max<std::int64_t>(database_->integer("PRAGMA page_size"), 1);
    const auto excess =
        database_->integer("PRAGMA page_count") - (maxBytes - roomForLog) / pageBytes;
    if (dropped && excess > 0)
        database_->script(fmt::format("PRAGMA incremental_vacuum({})", excess));
    return {};
}

Result<void> Writer::dropAllReceived() {
    for (const auto segment : database_->integers("SELECT id FROM segment WHERE received"))
        SPANFIRE_TRY(drop(segment));
    database_->run("UPDATE state SET commit_number = commit_number + 1");
    database_->script("PRAGMA incremental_vacuum");
    return {};
}

Result<void> Writer::drop(std::int64_t segment) {
    SPANFIRE_TRY(forEachKey(segment, [&](Key key) { received_.erase(key); }));
    database_->run("UPDATE state SET epoch = epoch + 1");
    dropFromBacklog(*database_, segment);
    if (anyAlsoImported(*database_)) {
        const auto kept = segmentFor(Arrival::Imported, segmentBytesFor(Arrival::Imported, 0))
                              .and_then([&](SegmentWriter* to) {
                                  return keepAlsoImported(*database_, segment, *to);
                              });
        SPANFIRE_TRY(kept);
        imported_.insert(kept->begin(), kept->end());
    }
    database_->run("DELETE FROM segment WHERE id = ?", {segment});
    return {};
}

bool Writer::isNew(Key key, Arrival arrival, std::int64_t source) {
    if (arrival == Arrival::Received)
        return !imported_.contains(key) && received_.insert(key).second;
    if (!received_.contains(key))
        return imported_.insert(key).second;
    markRecordImported(*database_, key, source);
    return false;
}

Result<void> Writer::forEachKey(std::int64_t segment, const std::function<void(Key)>& visit) {
    Result<void> read;
    database_->run("SELECT keys FROM block WHERE segment = ? AND kind != ?",
                   {segment, raw(BlockKind::Dictionary)}, [&](const Row& row) {
                       if (read)
                           read =
                               decodeKeys(row.bytes(0), kFormatVersion).map([&](const auto& keys) {
                                   std::ranges::for_each(keys, visit);
                               });
                   });
    return read;
}

std::int64_t Writer::usedBytes() {
    return (database_->integer("PRAGMA page_count") - database_->integer("PRAGMA freelist_count")) *
           database_->integer("PRAGMA page_size");
}

} // namespace spanfire::store
