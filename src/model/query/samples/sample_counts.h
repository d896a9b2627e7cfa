#pragma once

#include "model/query/dataset.h"

namespace spanfire::query {

/// How many samples some runs hold, and how much of them is linked. A sample is one that the
/// profiler took; a stored record may stand for many.
struct SampleCounts {
    struct Weight {
        double all = 0;
        double tagged = 0; ///< Carries a span id.
        double linked = 0; ///< Its span is known.

        SPANFIRE_FIELDS(Weight, all, tagged, linked);
    };

    std::int64_t samples = 0;
    Weight byValue; ///< Of the default type.
    Weight bySamples;

    /// The basis of percentages: values, or sample counts if these runs have no value of the
    /// default type.
    const Weight& weight() const { return byValue.all > 0 ? byValue : bySamples; }
    SampleCounts& operator+=(const SampleCounts& more);
    bool operator==(const SampleCounts&) const = default;
};

SampleCounts sampleCountsOf(const Dataset& data, Run run);

} // namespace spanfire::query
