#pragma once

#include "model/base/time.h"
#include "model/query/selection/selection.h"
#include "model/store/snapshot.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spanfire::query {

struct SampleType {
    std::string name;
    std::string unit;

    /// "cpu:nanoseconds", as `Selection::type` takes it.
    std::string qualified() const { return name + ":" + unit; }
    auto operator<=>(const SampleType&) const = default;
};

/// One type's values in one profile.
struct Column {
    std::uint32_t profile = 0;
    std::uint32_t index = 0; ///< Among the profile's types.
    Kind kind = Kind::Delta; ///< Stated by the producer, else inferred.
    std::int64_t total = 0;
    std::uint32_t series = 0; ///< The same for readings of one process.
};

struct TypeEntry {
    SampleType type;
    std::vector<Column> columns; ///< In order of profile.
    bool isCpu = false;          ///< CPU time, or a count of samples taken by CPU time.
    /// Nanoseconds that one unit stands for: by its unit, or by the period for a count of samples.
    /// Zero for types that are not time, such as bytes.
    double nsPerUnit = 0;
    bool allDelta = true;
    std::int64_t periodNs = 0; ///< The longest sampling period; zero if none is a time.
};

struct ProfileFacts {
    /// The stated window or, where they contradict it, that of the samples. Empty without a date.
    TimeRange time;
    bool timed = false; ///< Some rows have a time of their own.
    /// The type that counts how many samples a row stands for.
    std::optional<std::uint32_t> countColumn;
};

/// The sample types of a snapshot, and what follows from each profile alone.
class SampleTypes {
public:
    explicit SampleTypes(const store::Snapshot& snapshot);

    /// The default first, then by name.
    const std::vector<TypeEntry>& all() const { return types_; }
    const ProfileFacts& facts(std::uint32_t profile) const { return facts_[profile]; }
    /// Over all dated profiles.
    const TimeRange& timeRange() const { return timeRange_; }

    /// The type that `Selection::type` names. Null if there are no profiles; otherwise a
    /// name that does not exist is `Errc::NotFound`, with the names that do.
    Result<const TypeEntry*> find(std::string_view name) const;

private:
    std::vector<TypeEntry> types_;
    std::vector<ProfileFacts> facts_;
    TimeRange timeRange_;
};

} // namespace spanfire::query
