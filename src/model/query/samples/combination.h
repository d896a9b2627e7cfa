#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/filter.h"

#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::query {

/// Which profiles of a type are added, subtracted or passed over to cover a selection's time.
class Combination {
public:
    struct Term {
        const Column* column = nullptr; ///< Null if the profile lacks the type.
        int sign = 0;
        /// The profile is selected whole by its own time; its rows' times are ignored.
        bool isReading = false;
    };

    Combination(const Dataset& data, const TypeEntry& type, const Selection& selection,
                Filter& filter);

    Term termOf(std::uint32_t profile) const;

    /// The kind of the profiles that gave samples, and how they were combined, in words.
    Kind kindOf(const std::vector<std::uint32_t>& profiles) const;
    std::string describe(const std::vector<std::uint32_t>& profiles) const;

private:
    Kind kindOf(const Column& column) const { return corrected_.value_or(column.kind); }
    void combineSeries(const Dataset& data, std::vector<const Column*>& columns);

    const TypeEntry* type_;
    std::optional<Kind> corrected_;
    /// By column; all are empty where every profile is simply added.
    std::vector<std::int8_t> signs_;
    std::vector<std::uint32_t> series_;  ///< `Column::series`, split by adopted resource.
    std::vector<std::int64_t> readings_; ///< How many selected readings the column's series has.
};

} // namespace spanfire::query
