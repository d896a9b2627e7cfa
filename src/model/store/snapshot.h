#pragma once

#include "model/base/shared_vector.h"
#include "model/data/batch.h"
#include "model/data/profile_summary.h"
#include "model/store/extent.h"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace spanfire::store {

class ChunkCache;

/// A position in `Snapshot::sources`.
enum class SourceId : std::uint32_t {};

/// A profile without its links and rows.
struct ProfileOutline : data::ProfileHeader {
    data::ProfileSummary summary;
};

/// A profile whose rows are sorted by link and then by time. Each link is listed once.
///
/// The samples of one span are therefore adjacent, and are found without a scan. The example at
/// `data::Profile` is stored as below, with `linkRows` = {0, 1, 2, 4}: link 2 has the rows from
/// linkRows[2] = 2 up to, but not including, linkRows[3] = 4.
///
///     row  link        timeNs  stack
///     0    0 (none)    300     main;price
///     1    1 (span A)  100     main;parse
///     2    2 (span B)  200     main;price;tax
///     3    2 (span B)  400     main;price;tax
struct StoredProfile {
    std::shared_ptr<const ProfileOutline> profile;
    std::vector<SourceId> sources;
    /// Where the snapshot's extent leaves the links out, all rows have the empty one.
    std::span<const data::Link> links;
    /// The rows of link i lie between entries i and i + 1.
    std::span<const std::uint32_t> linkRows;
    std::shared_ptr<const void> linkStorage;
    std::size_t firstChunk = 0; ///< In `Snapshot::chunks`.
    bool isWithinBounds = true; ///< Of the snapshot's extent.
};

/// Records of one signal in the order they were stored, each with the source that brought it first.
template <class Record>
struct StoredRecords {
    SharedVector<Record> records;
    SharedVector<SourceId> sources;

    std::size_t size() const { return records.size(); }
    const Record& operator[](std::size_t at) const { return records[at]; }
    const Record* begin() const { return records.begin(); }
    const Record* end() const { return records.end(); }
};

/// What retention has dropped since the workspace was created.
struct Dropped {
    std::int64_t segments = 0;
    std::int64_t bytes = 0;
    std::int64_t untilNs = 0; ///< When the newest of that data was received.

    bool operator==(const Dropped&) const = default;
};

/// A workspace, or an extent of it, as of one commit. It never changes, shares its bulk with
/// earlier snapshots, holds no transaction, and may be read from any thread. Its samples stay in
/// the file until a `SampleCursor` comes to them.
///
/// Nothing is joined here: in the example at `StoredProfile`, `profiles[0]` holds only the ids of
/// spans A and B, which may or may not be in `spans` yet. `query::Links` makes that join.
struct Snapshot {
    /// Throws `WiderExtentNeeded` unless the snapshot has this part.
    void require(bool Extent::* part) const {
        if (auto wider = extent; !std::exchange(wider.*part, true))
            throw WiderExtentNeeded{wider};
    }
    void requireAllSpans() const {
        if (!extent.hasAllSpans())
            throw WiderExtentNeeded{extent.unbounded()};
    }

    std::int64_t commit = 0;
    Extent extent;
    /// Of two snapshots with one lineage, the later has the earlier's records at the same
    /// positions, and its dictionary's entries under the same ids. Zero is no lineage.
    std::uint64_t lineage = 0;
    /// One dictionary for all segments. Locations have the lines that `symbols` gives them.
    data::Dictionary dictionary;
    /// The same entries with the locations as they arrived. Identities are computed from these.
    data::Dictionary storedDictionary;
    std::vector<data::Source> sources;
    std::vector<StoredProfile> profiles;
    std::shared_ptr<ChunkCache> chunks;
    StoredRecords<data::Span> spans;
    StoredRecords<data::LogRecord> logs;
    StoredRecords<data::MetricPoint> metrics;
    StoredRecords<data::Symbol> symbols;
    bool hasSpans = false;             ///< In the workspace, whatever the extent.
    std::vector<std::string> coverage; ///< Of `data::Batch`, oldest first.
    std::string overview;              ///< What `storeOverview` was given for this commit.
    Dropped dropped;
};

/// A snapshot of one profile that is stored nowhere. Its rows are sorted as `StoredProfile` says.
std::shared_ptr<const Snapshot> snapshotOfProfile(const data::Dictionary& dictionary,
                                                  data::Profile profile,
                                                  std::vector<data::Source> sources = {});

} // namespace spanfire::store
