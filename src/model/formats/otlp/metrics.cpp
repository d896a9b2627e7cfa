#include "model/formats/otlp/decoder.h"

namespace spanfire::formats::otlp {
namespace {

using namespace data;

/// The field numbers that differ between the kinds of point; 0 where a kind has no such field.
struct PointLayout {
    std::uint32_t attributes, flags, exemplars, min, max;
};

PointLayout layoutOf(MetricKind kind) {
    switch (kind) {
    case MetricKind::Histogram:
        return {9, 10, 8, 11, 12};
    case MetricKind::ExponentialHistogram:
        return {1, 10, 11, 12, 13};
    case MetricKind::Summary:
        return {7, 8, 0, 0, 0};
    case MetricKind::Gauge:
    case MetricKind::Sum:
        break;
    }
    return {7, 8, 5, 0, 0};
}

Exemplar decodeExemplar(Decoder& decoder, const Message& message) {
    Exemplar exemplar;
    std::vector<Attribute> attributes;
    for (Fields f(message); f.next();) {
        if (f.is(2, "timeUnixNano"))
            exemplar.timeNs = f.integer();
        else if (f.is(3, "asDouble"))
            exemplar.value = Value::ofDouble(f.real());
        else if (f.is(6, "asInt"))
            exemplar.value = Value::ofInt(f.integer());
        else if (f.is(4, "spanId"))
            exemplar.span = f.spanId().value_or(SpanId{});
        else if (f.is(5, "traceId"))
            exemplar.trace = f.traceId().value_or(TraceId{});
        else if (f.is(7, "filteredAttributes"))
            attributes.push_back(decoder.keyValue(f.message()));
    }
    exemplar.attributes = decoder.builder.attributes(attributes);
    return exemplar;
}

ExponentialBuckets decodeBuckets(const Message& message) {
    ExponentialBuckets buckets;
    std::vector<std::int64_t> counts;
    for (Fields f(message); f.next();) {
        if (f.is(1, "offset"))
            buckets.offset = f.zigzag32();
        else if (f.is(2, "bucketCounts"))
            f.appendVarints(counts);
    }
    buckets.counts.assign(counts.begin(), counts.end());
    return buckets;
}

Quantile decodeQuantile(const Message& message) {
    Quantile quantile;
    for (Fields f(message); f.next();) {
        if (f.is(1, "quantile"))
            quantile.quantile = f.real();
        else if (f.is(2, "value"))
            quantile.value = f.real();
    }
    return quantile;
}

void readNumberField(const Fields& f, MetricPoint& point) {
    if (f.is(4, "asDouble"))
        point.value = Value::ofDouble(f.real());
    else if (f.is(6, "asInt"))
        point.value = Value::ofInt(f.integer());
}

void readExponentialField(const Fields& f, MetricPoint& point) {
    if (f.is(6, "scale"))
        point.scale = f.zigzag32();
    else if (f.is(7, "zeroCount"))
        point.zeroCount = f.unsigned64();
    else if (f.is(8, "positive"))
        point.positive = decodeBuckets(f.message());
    else if (f.is(9, "negative"))
        point.negative = decodeBuckets(f.message());
    else if (f.is(14, "zeroThreshold"))
        point.zeroThreshold = f.real();
}

void readDistributionField(const Fields& f, MetricPoint& point, std::vector<std::int64_t>& counts) {
    if (f.is(4, "count"))
        point.count = f.unsigned64();
    else if (f.is(5, "sum"))
        point.value = Value::ofDouble(f.real());
    else if (point.kind == MetricKind::ExponentialHistogram)
        readExponentialField(f, point);
    else if (point.kind == MetricKind::Summary && f.is(6, "quantileValues"))
        point.quantiles.push_back(decodeQuantile(f.message()));
    else if (point.kind == MetricKind::Histogram && f.is(6, "bucketCounts"))
        f.appendFixed64s(counts);
    else if (point.kind == MetricKind::Histogram && f.is(7, "explicitBounds"))
        f.appendReals(point.bounds);
}

/// `point` holds what its metric says.
MetricPoint decodePoint(Decoder& decoder, const Message& message, MetricPoint point) {
    const auto layout = layoutOf(point.kind);
    std::vector<Attribute> attributes;
    std::vector<std::int64_t> counts;
    for (Fields f(message); f.next();) {
        if (f.is(layout.attributes, "attributes"))
            attributes.push_back(decoder.keyValue(f.message()));
        else if (f.is(2, "startTimeUnixNano"))
            point.startNs = f.integer();
        else if (f.is(3, "timeUnixNano"))
            point.timeNs = f.integer();
        else if (f.is(layout.flags, "flags"))
            point.flags = f.unsigned32();
        else if (f.is(layout.exemplars, "exemplars"))
            point.exemplars.push_back(decodeExemplar(decoder, f.message()));
        else if (f.is(layout.min, "min"))
            point.min = Value::ofDouble(f.real());
        else if (f.is(layout.max, "max"))
            point.max = Value::ofDouble(f.real());
        else if (point.kind == MetricKind::Gauge || point.kind == MetricKind::Sum)
            readNumberField(f, point);
        else
            readDistributionField(f, point, counts);
    }
    point.bucketCounts.assign(counts.begin(), counts.end());
    point.attributes = decoder.builder.attributes(attributes);
    return point;
}

std::optional<MetricKind> kindHeldBy(const Fields& f) {
    if (f.is(5, "gauge"))
        return MetricKind::Gauge;
    if (f.is(7, "sum"))
        return MetricKind::Sum;
    if (f.is(9, "histogram"))
        return MetricKind::Histogram;
    if (f.is(10, "exponentialHistogram"))
        return MetricKind::ExponentialHistogram;
    if (f.is(11, "summary"))
        return MetricKind::Summary;
    return std::nullopt;
}

void decodeMetric(Decoder& decoder, const Message& message, const ScopeGroup& group) {
    MetricPoint shared{.resource = group.resource, .scope = group.scope};
    std::vector<Attribute> metadata;
    Message body;
    for (Fields f(message); f.next();) {
        if (f.is(1, "name")) {
            shared.name = decoder.string(f);
        } else if (f.is(2, "description")) {
            shared.description = decoder.string(f);
        } else if (f.is(3, "unit")) {
            shared.unit = decoder.string(f);
        } else if (f.is(12, "metadata")) {
            metadata.push_back(decoder.keyValue(f.message()));
        } else if (const auto kind = kindHeldBy(f)) {
            shared.kind = *kind;
            body = f.message();
        }
    }
    shared.metadata = decoder.builder.attributes(metadata);
    ScopeGroup points;
    for (Fields f(body); f.next();) {
        if (f.is(1, "dataPoints"))
            points.records.push_back(f.message());
        else if (f.is(2, "aggregationTemporality"))
            shared.temporality = decoder.temporality(f);
        else if (f.is(3, "isMonotonic"))
            shared.monotonic = f.flag();
    }
    decoder.forEachRecord(points, "data point", [&](const Message& point) {
        decoder.batch.metrics.push_back(decodePoint(decoder, point, shared));
    });
}

} // namespace

void decodeMetrics(Decoder& decoder, const Message& root) {
    std::uint64_t number = 0;
    decoder.forEachScope(Signal::Metrics, root, [&](const ScopeGroup& group) {
        for (const auto& metric : group.records)
            at("metric", ++number, [&] { decodeMetric(decoder, metric, group); });
    });
}

} // namespace spanfire::formats::otlp
