#include "model/store/writer.h"

#include "model/base/time.h"
#include "model/store/also_imported.h"
#include "model/store/backlog.h"
#include "model/store/id_index.h"
#include "model/store/packing.h"
#include "model/store/provenance.h"

#include <limits>

namespace spanfire::store {
namespace {

constexpr std::int64_t kSegmentBytes = std::int64_t{256} << 20;
/// Under a limit on size or age, about this share of it is dropped at a time.
constexpr std::int64_t kSegmentsPerLimit = 8;
/// A generous guess at a stored record, to tell when gathered ones may fill a segment.
constexpr std::int64_t kRecordBytes = 256;

/// Imported data is never dropped, and one segment spares readers the merging of dictionaries.
std::int64_t segmentBytesFor(Arrival arrival, const Retention& retention) {
    if (arrival == Arrival::Imported)
        return std::numeric_limits<std::int64_t>::max();
    const auto limit = static_cast<std::int64_t>(retention.maxBytes);
    return limit > 0 ? std::min(kSegmentBytes, limit / kSegmentsPerLimit) : kSegmentBytes;
}

/// Zero if there is none.
std::int64_t oldestExpiredSegment(Database& database, const Retention& retention) {
    return retention.maxAgeNs == 0
               ? 0
               : database.integer("SELECT min(id) FROM segment WHERE received AND written_ns < ?",
                                  {nowNs() - retention.maxAgeNs});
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

Result<std::vector<Receipt>> Writer::append(std::span<Entry> entries, const Retention& retention) {
    const auto changesBefore = database_->integer("SELECT total_changes()");
    std::vector<Receipt> receipts;
    while (receipts.size() < entries.size()) {
        const auto& first = entries[receipts.size()];
        const auto segmentBytes = segmentBytesFor(first.arrival, retention);
        const auto opened = segmentFor(first.arrival, retention);
        SPANFIRE_TRY(opened);
        auto& segment = **opened;
        const auto source = sourceIdOf(*database_, first.batch.source);
        const auto bytesBefore = database_->usedBytes();
        std::size_t records = 0;
        const auto sharesBlock = [&](const Entry& next) {
            const auto gathered = static_cast<std::int64_t>(records) * kRecordBytes;
            return next.arrival == first.arrival && next.batch.source == first.batch.source &&
                   next.batch.profiles.empty() &&
                   gathered < std::min(segmentBytes, kSegmentBytes) / 2;
        };
        const auto changesBeforeEntry = database_->integer("SELECT total_changes()");
        do {
            const auto& added =
                receipts.emplace_back(add(entries[receipts.size()], segment, source, retention))
                    .added;
            records += added.spans + added.logs + added.metricPoints + added.symbols;
        } while (receipts.size() < entries.size() && sharesBlock(entries[receipts.size()]));
        SPANFIRE_TRY(segment.flush());
        if (database_->integer("SELECT total_changes()") != changesBeforeEntry)
            database_->run("UPDATE segment SET bytes = bytes + ?, written_ns = ? WHERE id = ?",
                           {database_->usedBytes() - bytesBefore, nowNs(), segment.id()});
    }
    Counts received;
    for (std::size_t at = 0; at < entries.size(); ++at)
        if (entries[at].arrival == Arrival::Received)
            received += receipts[at].added;
    addToBacklog(*database_, received);
    SPANFIRE_TRY(dropExpired(retention));
    // An import alone never makes room, since only a receiver reports dropped data.
    if (retention.maxBytes > 0 && received != Counts{})
        SPANFIRE_TRY(dropOldest(static_cast<std::int64_t>(retention.maxBytes)));
    if (database_->integer("SELECT total_changes()") != changesBefore)
        database_->run("UPDATE state SET commit_number = commit_number + 1");
    return receipts;
}

bool Writer::hasExpiredData(Database& database, const Retention& retention) {
    return oldestExpiredSegment(database, retention) != 0;
}

Result<SegmentWriter*> Writer::segmentFor(Arrival arrival, const Retention& retention) {
    const std::int64_t received = arrival == Arrival::Received ? 1 : 0;
    const auto earliestStartNs = received != 0 && retention.maxAgeNs > 0
                                     ? nowNs() - retention.maxAgeNs / kSegmentsPerLimit
                                     : 0;
    auto id = database_->integer("SELECT max(id) FROM segment WHERE received = ?", {received});
    if (database_->integer("SELECT bytes <= ? AND started_ns >= ? FROM segment WHERE id = ?",
                           {segmentBytesFor(arrival, retention), earliestStartNs, id}) == 0) {
        SPANFIRE_TRY(indexIds(*database_, id));
        id = database_->integer("INSERT INTO segment (received, bytes, written_ns, started_ns) "
                                "VALUES (?1, 0, ?2, ?2) RETURNING id",
                                {received, nowNs()});
    }
    auto& segment = open_[arrival];
    if (!segment || segment->id() != id) {
        auto opened = SegmentWriter::open(*database_, id);
        SPANFIRE_TRY(opened);
        segment = std::move(*opened);
    }
    return segment.get();
}

Receipt Writer::add(Entry& entry, SegmentWriter& segment, std::int64_t source,
                    const Retention& retention) {
    Receipt receipt;
    segment.readFrom(entry.batch.dictionary, source);
    const auto addNew = [&](auto& records, const std::vector<Key>& keys,
                            std::int64_t Counts::* count) {
        for (std::size_t at = 0; at < records.size(); ++at) {
            const bool adds = isNew(keys[at], entry.arrival, source);
            // Named, because GCC 12 applies .* to a copy of a conditional expression.
            auto& counts = adds ? receipt.added : receipt.repeated;
            ++(counts.*count);
            if (adds)
                segment.add(std::move(records[at]), keys[at]);
        }
    };
    addNew(entry.batch.spans, entry.spanKeys, &Counts::spans);
    addNew(entry.batch.logs, entry.logKeys, &Counts::logs);
    addNew(entry.batch.metrics, entry.metricKeys, &Counts::metricPoints);
    addNew(entry.batch.symbols, entry.symbolKeys, &Counts::symbols);
    if (auto& batch = entry.batch; batch.originalIsUnderstood)
        batch.original = keepsOriginal(segment, retention) ? pack(batch.original) : "";
    addProfiles(entry, segment, source, receipt);
    for (const auto& text : entry.batch.coverage)
        database_->run("INSERT INTO coverage (text) SELECT ?1 WHERE NOT EXISTS "
                       "(SELECT 1 FROM coverage WHERE text = ?1)",
                       {text});
    receipt.extendsEarlierReading =
        receipt.added.profiles > 0 && isFromEarlierFormat(*database_, source);
    return receipt;
}

bool Writer::keepsOriginal(const SegmentWriter& segment, const Retention& retention) {
    return retention.keepsAllOriginals ||
           database_->integer("SELECT original_bytes FROM segment WHERE id = ?", {segment.id()}) <
               kOriginalBytesPerSegment;
}

void Writer::addProfiles(Entry& entry, SegmentWriter& segment, std::int64_t source,
                         Receipt& receipt) {
    std::int64_t original = 0;
    for (std::size_t at = 0; at < entry.batch.profiles.size(); ++at) {
        auto id = profileWithKey(*database_, entry.profileKeys[at]);
        (id == 0 ? receipt.added : receipt.repeated) +=
            {.profiles = 1, .samples = entry.profileSummaries[at].rows};
        if (id != 0 && entry.arrival == Arrival::Imported)
            markProfileImported(*database_, id, source);
        if (id != 0 && deliveryOf(*database_, id, source) != 0)
            continue;
        if (original == 0 && !entry.batch.original.empty())
            original = segment.writeOriginal(entry.batch.original, entry.givenResource);
        if (id == 0)
            id = segment.writeProfile(entry, at, original);
        addDelivery(*database_, id, source, original);
    }
}

Result<void> Writer::dropExpired(const Retention& retention) {
    while (const auto segment = oldestExpiredSegment(*database_, retention))
        SPANFIRE_TRY(dropAndNote(segment));
    return {};
}

Result<void> Writer::dropAndNote(std::int64_t segment) {
    database_->run("UPDATE state SET dropped_segments = dropped_segments + 1,"
                   " dropped_bytes = dropped_bytes + bytes, dropped_until_ns = written_ns "
                   "FROM segment WHERE id = ?",
                   {segment});
    return drop(segment);
}

Result<void> Writer::dropOldest(std::int64_t maxBytes) {
    const auto roomForLog = maxBytes / 10;
    bool dropped = false;
    while (database_->usedBytes() > maxBytes - roomForLog) {
        // The newest stays, so what is acknowledged now is stored.
        const auto oldest = database_->integer(
            "SELECT min(id) FROM segment WHERE received HAVING min(id) < max(id)");
        if (oldest == 0)
            break;
        SPANFIRE_TRY(dropAndNote(oldest));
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
        const auto kept = segmentFor(Arrival::Imported, {}).and_then([&](SegmentWriter* to) {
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

} // namespace spanfire::store
