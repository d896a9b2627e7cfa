#pragma once

#include "model/data/entries.h"
#include "model/data/profile.h"

#include <cstdint>
#include <vector>

namespace spanfire::data {

enum class MetricKind : std::uint8_t { Gauge, Sum, Histogram, ExponentialHistogram, Summary };

struct Exemplar {
    std::int64_t timeNs = 0;
    Value value; ///< Int or Double.
    TraceId trace;
    SpanId span{};
    AttributesId attributes{};

    SPANFIRE_FIELDS(Exemplar, timeNs, value, trace, span, attributes);
};

struct ExponentialBuckets {
    std::int32_t offset = 0;
    std::vector<std::uint64_t> counts;

    SPANFIRE_FIELDS(ExponentialBuckets, offset, counts);
};

struct Quantile {
    double quantile = 0;
    double value = 0;

    SPANFIRE_FIELDS(Quantile, quantile, value);
};

/// One data point with its metric's description. Members that its kind lacks stay empty.
struct MetricPoint {
    ResourceId resource{};
    ScopeId scope{};
    StringId name{};
    StringId description{};
    StringId unit{};
    AttributesId metadata{};
    MetricKind kind = MetricKind::Gauge;
    Temporality temporality = Temporality::Unspecified;
    bool monotonic = false;

    AttributesId attributes{};
    std::int64_t startNs = 0;
    std::int64_t timeNs = 0;
    std::uint32_t flags = 0; ///< Bit 0: no value was recorded.
    Value value;             ///< Int or Double: a gauge's or sum's value, or a distribution's sum.
    std::uint64_t count = 0;
    Value min; ///< Double, or Empty where it was not given.
    Value max;
    std::vector<double> bounds;
    std::vector<std::uint64_t> bucketCounts;
    std::int32_t scale = 0;
    std::uint64_t zeroCount = 0;
    double zeroThreshold = 0;
    ExponentialBuckets positive;
    ExponentialBuckets negative;
    std::vector<Quantile> quantiles;
    std::vector<Exemplar> exemplars;

    SPANFIRE_FIELDS(MetricPoint, resource, scope, name, description, unit, metadata, kind,
                    temporality, monotonic, attributes, startNs, timeNs, flags, value, count, min,
                    max, bounds, bucketCounts, scale, zeroCount, zeroThreshold, positive, negative,
                    quantiles, exemplars);
};

} // namespace spanfire::data
