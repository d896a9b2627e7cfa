#pragma once

#include "model/base/platform/large_blocks.h"
#include "model/store/entry.h"
#include "model/store/retention.h"
#include "model/store/segment_writer.h"

#include <absl/container/flat_hash_set.h>

#include <map>
#include <memory>
#include <span>

namespace spanfire::store {

/// Decides what is new, which segment takes it, and which segments retention drops. It works
/// inside the caller's transaction, and must be discarded if that is rolled back.
class Writer {
public:
    /// Reads the key of every stored record.
    static Result<std::unique_ptr<Writer>> open(Database& database);

    Result<std::vector<Receipt>> append(std::span<Entry> entries, const Retention& retention);
    /// Whether `append` would drop something for its age, even if it were given nothing.
    static bool hasExpiredData(Database& database, const Retention& retention);

    /// Unlike retention, it leaves no note of dropped data.
    Result<void> dropAllReceived();

private:
    using KeySet = absl::flat_hash_set<Key, absl::Hash<Key>, std::equal_to<>,
                                       platform::RandomAccessAllocator<Key>>;

    explicit Writer(Database& database) : database_(&database) {}

    Result<SegmentWriter*> segmentFor(Arrival arrival, const Retention& retention);
    Receipt add(Entry& entry, SegmentWriter& segment, std::int64_t source,
                const Retention& retention);
    void addProfiles(Entry& entry, SegmentWriter& segment, std::int64_t source, Receipt& receipt);
    bool keepsOriginal(const SegmentWriter& segment, const Retention& retention);
    Result<void> dropExpired(const Retention& retention);
    Result<void> dropOldest(std::int64_t maxBytes);
    Result<void> dropAndNote(std::int64_t segment);
    Result<void> drop(std::int64_t segment);
    bool isNew(Key key, Arrival arrival, std::int64_t source);
    Result<void> forEachKey(std::int64_t segment, const std::function<void(Key)>& visit);

    Database* database_;
    /// The keys of all records but profiles, which SQLite indexes, by the kind of their segment.
    KeySet imported_;
    KeySet received_;
    std::map<Arrival, std::unique_ptr<SegmentWriter>> open_;
};

} // namespace spanfire::store
