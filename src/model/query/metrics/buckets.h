#pragma once

#include "model/data/metric_point.h"

#include <span>
#include <vector>

/// Both kinds of histogram as one: a list of counted intervals.
namespace spanfire::query {

struct Bucket {
    double lower = 0; ///< Equal to `upper` for an open-ended bucket with no known extreme.
    double upper = 0;
    double count = 0;
};

/// In order of value.
std::vector<Bucket> bucketsOf(const data::MetricPoint& point);

/// Takes an earlier cumulative reading away. The later may have coarser buckets, as an exponential
/// histogram gets when its range widens.
void subtractBuckets(std::vector<Bucket>& later, std::span<const Bucket> earlier);

/// Values are taken to lie evenly within a bucket. The buckets may overlap; some count is positive.
double bucketQuantile(std::span<const Bucket> buckets, double quantile);

} // namespace spanfire::query
