#pragma once

#include "model/query/dataset.h"

#include <map>
#include <span>
#include <vector>

namespace spanfire::query {

/// Whether samples with the first resource may come from the process that the second describes:
/// they agree on something that identifies it and differ on nothing, or the samples say nothing.
bool mayBeSameProcess(const data::Dictionary& dictionary, data::ResourceId sampled,
                      data::ResourceId traced);

/// When, and in which processes, some spans ran. It serves to match samples to them by time.
class TimeWindows {
public:
    TimeWindows(const Dataset& data, std::span<const SpanIndex> spans);

    /// Returns false if no window is in a process that samples of this resource may come from.
    bool enterResource(data::ResourceId resource);
    /// For a sample of that resource. Its labels may name its process too.
    bool overlaps(const TimeRange& time, data::AttributesId labels);
    /// How much of that time the windows cover, from 0 to 1.
    double shareOf(const TimeRange& time, data::AttributesId labels);

private:
    using Windows = std::map<data::ResourceId, std::vector<TimeRange>>; ///< Sorted and disjoint.

    /// The windows of several processes together.
    struct Union {
        std::vector<TimeRange> ranges;
        /// Prefix sums of the ranges' lengths; the last is the total.
        std::vector<double> lengthBeforeNs{0};
    };

    const Union& unionFor(data::AttributesId labels);

    const data::Dictionary* dictionary_;
    Windows windows_;
    std::map<data::ResourceId, std::vector<Windows::const_iterator>> bySampledResource_;
    const std::vector<Windows::const_iterator>* current_ = nullptr;
    std::map<std::vector<data::ResourceId>, Union> unions_;
};

} // namespace spanfire::query
