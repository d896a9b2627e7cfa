#include "model/exports/otlp_common.h"
#include "model/exports/otlp_messages.h"

namespace spanfire::exports {
namespace {

template <class Message>
void setNumber(Message& to, const data::Value& value) {
    if (value.kind == data::ValueKind::Int)
        to.set_as_int(value.number);
    else if (value.kind == data::ValueKind::Double)
        to.set_as_double(value.asDouble());
}

void fillBuckets(wire::otlp::ExponentialHistogramDataPoint::Buckets& to,
                 const data::ExponentialBuckets& buckets) {
    to.set_offset(buckets.offset);
    to.mutable_bucket_counts()->Add(buckets.counts.begin(), buckets.counts.end());
}

/// Adds one point to its metric.
class PointWriter {
public:
    PointWriter(const OtlpCommon& common, const data::MetricPoint& point)
        : common_(common), point_(point) {}

    void addTo(wire::otlp::Metric& metric) const {
        switch (point_.kind) {
        case data::MetricKind::Gauge:
            return fill(start(*metric.mutable_gauge()));
        case data::MetricKind::Sum:
            metric.mutable_sum()->set_is_monotonic(point_.monotonic);
            return fill(start(*metric.mutable_sum()));
        case data::MetricKind::Histogram:
            return fill(start(*metric.mutable_histogram()));
        case data::MetricKind::ExponentialHistogram:
            return fill(start(*metric.mutable_exponential_histogram()));
        case data::MetricKind::Summary:
            return fill(start(*metric.mutable_summary()));
        }
    }

private:
    /// A new point with what every kind has.
    template <class Body>
    auto start(Body& body) const -> decltype(*body.add_data_points()) {
        if constexpr (requires { body.aggregation_temporality(); })
            body.set_aggregation_temporality(
                static_cast<wire::otlp::AggregationTemporality>(point_.temporality));
        auto& to = *body.add_data_points();
        common_.fill(*to.mutable_attributes(), point_.attributes);
        to.set_start_time_unix_nano(point_.startNs);
        to.set_time_unix_nano(point_.timeNs);
        to.set_flags(point_.flags);
        if constexpr (requires { to.add_exemplars(); })
            for (const auto& exemplar : point_.exemplars)
                fillExemplar(*to.add_exemplars(), exemplar);
        return to;
    }

    void fillExemplar(wire::otlp::Exemplar& to, const data::Exemplar& exemplar) const {
        to.set_time_unix_nano(exemplar.timeNs);
        setNumber(to, exemplar.value);
        setSpanContext(to, exemplar.trace, exemplar.span);
        common_.fill(*to.mutable_filtered_attributes(), exemplar.attributes);
    }

    template <class Histogram>
    void fillTotals(Histogram& to) const {
        to.set_count(point_.count);
        if (point_.value.kind == data::ValueKind::Double)
            to.set_sum(point_.value.asDouble());
        if (point_.min.kind == data::ValueKind::Double)
            to.set_min(point_.min.asDouble());
        if (point_.max.kind == data::ValueKind::Double)
            to.set_max(point_.max.asDouble());
    }

    void fill(wire::otlp::NumberDataPoint& to) const { setNumber(to, point_.value); }

    void fill(wire::otlp::HistogramDataPoint& to) const {
        fillTotals(to);
        to.mutable_bucket_counts()->Add(point_.bucketCounts.begin(), point_.bucketCounts.end());
        to.mutable_explicit_bounds()->Add(point_.bounds.begin(), point_.bounds.end());
    }

    void fill(wire::otlp::ExponentialHistogramDataPoint& to) const {
        fillTotals(to);
        to.set_scale(point_.scale);
        to.set_zero_count(point_.zeroCount);
        to.set_zero_threshold(point_.zeroThreshold);
        fillBuckets(*to.mutable_positive(), point_.positive);
        fillBuckets(*to.mutable_negative(), point_.negative);
    }

    void fill(wire::otlp::SummaryDataPoint& to) const {
        to.set_count(point_.count);
        to.set_sum(point_.value.asDouble());
        for (const auto& from : point_.quantiles) {
            auto& quantile = *to.add_quantile_values();
            quantile.set_quantile(from.quantile);
            quantile.set_value(from.value);
        }
    }

    const OtlpCommon& common_;
    const data::MetricPoint& point_;
};

auto metricOf(const data::MetricPoint& point) {
    return std::tuple(point.resource, point.scope, point.name, point.description, point.unit,
                      point.metadata, point.kind, point.temporality, point.monotonic);
}

} // namespace

wire::otlp::MetricsData metricsMessage(const data::Dictionary& dictionary,
                                       std::span<const data::MetricPoint> points) {
    const OtlpCommon common(dictionary);
    wire::otlp::MetricsData message;
    ScopeGroups groups(common, *message.mutable_resource_metrics(),
                       &wire::otlp::ResourceMetrics::add_scope_metrics);
    std::map<decltype(metricOf({})), wire::otlp::Metric*> metrics;
    for (const auto& point : points) {
        auto& metric = metrics[metricOf(point)];
        if (!metric) {
            metric = groups.of(point).add_metrics();
            metric->set_name(common.text(point.name));
            metric->set_description(common.text(point.description));
            metric->set_unit(common.text(point.unit));
            common.fill(*metric->mutable_metadata(), point.metadata);
        }
        PointWriter(common, point).addTo(*metric);
    }
    return message;
}

} // namespace spanfire::exports
