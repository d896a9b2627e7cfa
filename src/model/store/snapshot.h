#pragma once

#include "model/base/shared_vector.h"
#include "model/data/batch.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace spanfire::store {

/// A position in `Snapshot::sources`.
enum class SourceId : std::uint32_t {};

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
    std::shared_ptr<const data::Profile> profile;
    /// The rows of link i lie between entries i and i + 1.
    std::shared_ptr<const std::vector<std::uint32_t>> linkRows;
    std::vector<SourceId> sources;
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

/// A workspace as of one commit, in memory and never changing. It shares its bulk with earlier
/// snapshots, holds no transaction, and may be read from any thread.
///
/// Nothing is joined here: in the example at `StoredProfile`, `profiles[0]` holds only the ids of
/// spans A and B, which may or may not be in `spans` yet. `query::Links` makes that join.
struct Snapshot {
    std::int64_t commit = 0;
    /// One dictionary for all segments. Locations have the lines that `symbols` gives them.
    data::Dictionary dictionary;
    /// The same entries with the locations as they arrived. Identities are computed from these.
    data::Dictionary storedDictionary;
    std::vector<data::Source> sources;
    std::vector<StoredProfile> profiles;
    StoredRecords<data::Span> spans;
    StoredRecords<data::LogRecord> logs;
    StoredRecords<data::MetricPoint> metrics;
    StoredRecords<data::Symbol> symbols;
    std::vector<std::string> coverage; ///< Of `data::Batch`, oldest first.
    Dropped dropped;
};

} // namespace spanfire::store
