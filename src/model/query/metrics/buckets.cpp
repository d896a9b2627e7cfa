#include "model/query/metrics/buckets.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spanfire::query {
namespace {

std::vector<Bucket> explicitBuckets(const data::MetricPoint& point) {
    const auto& bounds = point.bounds;
    if (bounds.empty() || point.bucketCounts.size() != bounds.size() + 1)
        return {};
    const auto extreme = [](const data::Value& value, double otherwise) {
        return value.kind == data::ValueKind::Double ? value.asDouble() : otherwise;
    };
    const double least = std::min(extreme(point.min, 0), bounds.front());
    const double most = std::max(extreme(point.max, bounds.back()), bounds.back());
    std::vector<Bucket> buckets;
    for (std::size_t at = 0; at <= bounds.size(); ++at)
        buckets.push_back({at == 0 ? least : bounds[at - 1],
                           at == bounds.size() ? most : bounds[at],
                           static_cast<double>(point.bucketCounts[at])});
    return buckets;
}

std::vector<Bucket> exponentialBuckets(const data::MetricPoint& point) {
    const auto edge = [&](const data::ExponentialBuckets& side, std::size_t at) {
        return std::exp2((side.offset + static_cast<double>(at)) *
                         std::exp2(-static_cast<double>(point.scale)));
    };
    std::vector<Bucket> buckets;
    for (auto at = point.negative.counts.size(); at-- > 0;)
        buckets.push_back({-edge(point.negative, at + 1), -edge(point.negative, at),
                           static_cast<double>(point.negative.counts[at])});
    buckets.push_back(
        {-point.zeroThreshold, point.zeroThreshold, static_cast<double>(point.zeroCount)});
    for (std::size_t at = 0; at < point.positive.counts.size(); ++at)
        buckets.push_back({edge(point.positive, at), edge(point.positive, at + 1),
                           static_cast<double>(point.positive.counts[at])});
    return buckets;
}

double countUpTo(std::span<const Bucket> buckets, double value) {
    double count = 0;
    for (const auto& bucket : buckets) {
        if (value >= bucket.upper)
            count += bucket.count;
        else if (value > bucket.lower)
            count += bucket.count * (value - bucket.lower) / (bucket.upper - bucket.lower);
    }
    return count;
}

} // namespace

std::vector<Bucket> bucketsOf(const data::MetricPoint& point) {
    auto buckets = point.kind == data::MetricKind::Histogram ? explicitBuckets(point)
                                                             : exponentialBuckets(point);
    std::erase_if(buckets, [](const Bucket& bucket) {
        return !std::isfinite(bucket.lower) || !std::isfinite(bucket.upper);
    });
    return buckets;
}

void subtractBuckets(std::vector<Bucket>& later, std::span<const Bucket> earlier) {
    auto holder = later.begin();
    for (const auto& bucket : earlier) {
        // A bucket of no width lies on an edge, and belongs with the one that starts there.
        const double middle = bucket.lower + (bucket.upper - bucket.lower) / 2;
        while (holder != later.end() && std::next(holder) != later.end() &&
               (holder->upper < middle || (holder->upper == middle && holder->lower < middle)))
            ++holder;
        if (holder != later.end())
            holder->count = std::max(holder->count - bucket.count, 0.0);
    }
}

double bucketQuantile(std::span<const Bucket> buckets, double quantile) {
    constexpr int kHalvings = 60;
    double low = std::numeric_limits<double>::max();
    double high = std::numeric_limits<double>::lowest();
    for (const auto& bucket : buckets) {
        if (bucket.count > 0) {
            low = std::min(low, bucket.lower);
            high = std::max(high, bucket.upper);
        }
    }
    const double wanted = quantile * countUpTo(buckets, high);
    for (int step = 0; step < kHalvings; ++step) {
        const double middle = low + (high - low) / 2;
        (countUpTo(buckets, middle) < wanted ? low : high) = middle;
    }
    return high;
}

} // namespace spanfire::query
