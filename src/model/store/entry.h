#pragma once

#include "model/data/batch.h"
#include "model/data/profile_summary.h"
#include "model/store/keys.h"

#include <cstdint>
#include <vector>

namespace spanfire::store {

/// Retention drops received data only.
enum class Arrival { Imported, Received };

/// A batch that is ready to be stored: each profile's rows are sorted by link and time, each link
/// is listed once, and the original is compressed unless it is likely to be left out.
struct Entry {
    data::Batch batch;
    Arrival arrival = Arrival::Imported;
    std::vector<Key> profileKeys; ///< These are parallel to the batch's records.
    std::vector<Key> spanKeys;
    std::vector<Key> logKeys;
    std::vector<Key> metricKeys;
    std::vector<Key> symbolKeys;
    std::vector<data::ProfileSummary> profileSummaries;
    std::vector<Key> stackKeys;    ///< By stack id, if the batch has profiles.
    std::vector<Key> locationKeys; ///< By location id, if the batch has profiles.
    /// What the user gave to records that state no resource, since the original lacks it.
    data::ResourceId givenResource{};
};

struct Counts {
    std::int64_t profiles = 0;
    std::int64_t samples = 0;
    std::int64_t spans = 0;
    std::int64_t logs = 0;
    std::int64_t metricPoints = 0;
    std::int64_t symbols = 0;

    Counts& operator+=(const Counts& more) {
        profiles += more.profiles;
        samples += more.samples;
        spans += more.spans;
        logs += more.logs;
        metricPoints += more.metricPoints;
        symbols += more.symbols;
        return *this;
    }
    bool operator==(const Counts&) const = default;
};

/// What became of a batch.
struct Receipt {
    Counts added;
    Counts repeated; ///< Already in the workspace.
    /// The batch added profiles under a source that an earlier release had read too, perhaps
    /// differently.
    bool extendsEarlierReading = false;
};

} // namespace spanfire::store
