#include "model/exports/otlp_json.h"

#include "model/base/ids.h"
#include "model/base/json_writer.h"

#include <absl/strings/escaping.h>

#include <cmath>

namespace spanfire::exports {
namespace {

namespace otlp = wire::otlp;

/// Leaves out members that have their default, and writes 64-bit integers as strings.
class OtlpJsonPrinter {
public:
    template <class Message>
    std::string print(const Message& message) {
        value(message);
        return json_.text() + "\n";
    }

private:
    template <class T>
    void value(const T& item) {
        if constexpr (std::is_base_of_v<google::protobuf::MessageLite, T>) {
            json_.beginObject();
            members(item);
            json_.endObject();
        } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
            json_.value(std::to_string(item));
        } else if constexpr (std::is_enum_v<T>) {
            json_.value(static_cast<int>(item));
        } else if constexpr (std::is_same_v<T, double>) {
            std::isfinite(item) ? json_.value(item)
                                : json_.value(std::isnan(item) ? "NaN"
                                              : item > 0       ? "Infinity"
                                                               : "-Infinity");
        } else {
            json_.value(item);
        }
    }

    template <class T>
    void always(std::string_view name, const T& item) {
        json_.key(name);
        value(item);
    }

    template <class T>
    void member(std::string_view name, const T& item) {
        if (item != T{})
            always(name, item);
    }

    template <class List>
    void list(std::string_view name, const List& items) {
        if (items.empty())
            return;
        json_.key(name).beginArray();
        for (const auto& item : items)
            value(item);
        json_.endArray();
    }

    template <class Message>
    void ids(const Message& message) {
        member("traceId", toHex(message.trace_id()));
        member("spanId", toHex(message.span_id()));
    }

    template <class Message>
    void attributes(const Message& message) {
        list("attributes", message.attributes());
        member("droppedAttributesCount", message.dropped_attributes_count());
    }

    template <class Group, class List>
    void resourceGroup(const Group& group, std::string_view name, const List& scopes) {
        always("resource", group.resource());
        list(name, scopes);
        member("schemaUrl", group.schema_url());
    }

    template <class Group, class List>
    void scopeGroup(const Group& group, std::string_view name, const List& records) {
        always("scope", group.scope());
        list(name, records);
        member("schemaUrl", group.schema_url());
    }

    void members(const otlp::AnyValue& any) {
        if (any.has_string_value())
            always("stringValue", any.string_value());
        else if (any.has_bool_value())
            always("boolValue", any.bool_value());
        else if (any.has_int_value())
            always("intValue", any.int_value());
        else if (any.has_bytes_value())
            always("bytesValue", absl::Base64Escape(any.bytes_value()));
        else if (any.has_array_value())
            always("arrayValue", any.array_value());
        else if (any.has_kvlist_value())
            always("kvlistValue", any.kvlist_value());
        else if (any.has_double_value())
            always("doubleValue", any.double_value());
    }
    void members(const otlp::ArrayValue& array) { list("values", array.values()); }
    void members(const otlp::KeyValueList& map) { list("values", map.values()); }
    void members(const otlp::KeyValue& pair) {
        member("key", pair.key());
        always("value", pair.value());
    }
    void members(const otlp::EntityRef& ref) {
        member("schemaUrl", ref.schema_url());
        member("type", ref.type());
        list("idKeys", ref.id_keys());
        list("descriptionKeys", ref.description_keys());
    }
    void members(const otlp::Resource& resource) {
        attributes(resource);
        list("entityRefs", resource.entity_refs());
    }
    void members(const otlp::InstrumentationScope& scope) {
        member("name", scope.name());
        member("version", scope.version());
        attributes(scope);
    }

    void members(const otlp::ProfilesData& all) {
        list("resourceProfiles", all.resource_profiles());
        always("dictionary", all.dictionary());
    }
    void members(const otlp::ResourceProfiles& group) {
        resourceGroup(group, "scopeProfiles", group.scope_profiles());
    }
    void members(const otlp::ScopeProfiles& group) {
        scopeGroup(group, "profiles", group.profiles());
    }
    void members(const otlp::Profile& profile) {
        always("sampleType", profile.sample_type());
        list("samples", profile.samples());
        member("timeUnixNano", profile.time_unix_nano());
        member("durationNano", profile.duration_nano());
        always("periodType", profile.period_type());
        member("period", profile.period());
        member("profileId", toHex(profile.profile_id()));
        member("droppedAttributesCount", profile.dropped_attributes_count());
        member("originalPayloadFormat", profile.original_payload_format());
        member("originalPayload", absl::Base64Escape(profile.original_payload()));
        list("attributeIndices", profile.attribute_indices());
    }
    void members(const otlp::ValueType& type) {
        member("typeStrindex", type.type_strindex());
        member("unitStrindex", type.unit_strindex());
    }
    void members(const otlp::Sample& sample) {
        member("stackIndex", sample.stack_index());
        list("attributeIndices", sample.attribute_indices());
        member("linkIndex", sample.link_index());
        list("values", sample.values());
        list("timestampsUnixNano", sample.timestamps_unix_nano());
    }
    void members(const otlp::ProfilesDictionary& tables) {
        list("mappingTable", tables.mapping_table());
        list("locationTable", tables.location_table());
        list("functionTable", tables.function_table());
        list("linkTable", tables.link_table());
        list("stringTable", tables.string_table());
        list("attributeTable", tables.attribute_table());
        list("stackTable", tables.stack_table());
    }
    void members(const otlp::Mapping& mapping) {
        member("memoryStart", mapping.memory_start());
        member("memoryLimit", mapping.memory_limit());
        member("fileOffset", mapping.file_offset());
        member("filenameStrindex", mapping.filename_strindex());
        list("attributeIndices", mapping.attribute_indices());
    }
    void members(const otlp::Location& location) {
        member("mappingIndex", location.mapping_index());
        member("address", location.address());
        list("lines", location.lines());
        list("attributeIndices", location.attribute_indices());
    }
    void members(const otlp::Line& line) {
        member("functionIndex", line.function_index());
        member("line", line.line());
        member("column", line.column());
    }
    void members(const otlp::Function& function) {
        member("nameStrindex", function.name_strindex());
        member("systemNameStrindex", function.system_name_strindex());
        member("filenameStrindex", function.filename_strindex());
        member("startLine", function.start_line());
    }
    void members(const otlp::Link& link) { ids(link); }
    void members(const otlp::KeyValueAndUnit& attribute) {
        member("keyStrindex", attribute.key_strindex());
        if (attribute.has_value())
            always("value", attribute.value());
        member("unitStrindex", attribute.unit_strindex());
    }
    void members(const otlp::Stack& stack) { list("locationIndices", stack.location_indices()); }

    void members(const otlp::TracesData& all) { list("resourceSpans", all.resource_spans()); }
    void members(const otlp::ResourceSpans& group) {
        resourceGroup(group, "scopeSpans", group.scope_spans());
    }
    void members(const otlp::ScopeSpans& group) { scopeGroup(group, "spans", group.spans()); }
    void members(const otlp::Span& span) {
        ids(span);
        member("traceState", span.trace_state());
        member("parentSpanId", toHex(span.parent_span_id()));
        member("flags", span.flags());
        member("name", span.name());
        member("kind", span.kind());
        member("type", span.type());
        member("startTimeUnixNano", span.start_time_unix_nano());
        member("endTimeUnixNano", span.end_time_unix_nano());
        attributes(span);
        list("events", span.events());
        member("droppedEventsCount", span.dropped_events_count());
        list("links", span.links());
        member("droppedLinksCount", span.dropped_links_count());
        always("status", span.status());
    }
    void members(const otlp::Span::Event& event) {
        member("timeUnixNano", event.time_unix_nano());
        member("name", event.name());
        attributes(event);
    }
    void members(const otlp::Span::Link& link) {
        ids(link);
        member("traceState", link.trace_state());
        attributes(link);
        member("flags", link.flags());
    }
    void members(const otlp::Status& status) {
        member("message", status.message());
        member("code", status.code());
    }

    void members(const otlp::LogsData& all) { list("resourceLogs", all.resource_logs()); }
    void members(const otlp::ResourceLogs& group) {
        resourceGroup(group, "scopeLogs", group.scope_logs());
    }
    void members(const otlp::ScopeLogs& group) {
        scopeGroup(group, "logRecords", group.log_records());
    }
    void members(const otlp::LogRecord& log) {
        member("timeUnixNano", log.time_unix_nano());
        member("observedTimeUnixNano", log.observed_time_unix_nano());
        member("severityNumber", log.severity_number());
        member("severityText", log.severity_text());
        if (log.has_body())
            always("body", log.body());
        attributes(log);
        member("flags", log.flags());
        ids(log);
        member("eventName", log.event_name());
    }

    void members(const otlp::MetricsData& all) { list("resourceMetrics", all.resource_metrics()); }
    void members(const otlp::ResourceMetrics& group) {
        resourceGroup(group, "scopeMetrics", group.scope_metrics());
    }
    void members(const otlp::ScopeMetrics& group) { scopeGroup(group, "metrics", group.metrics()); }
    void members(const otlp::Metric& metric) {
        member("name", metric.name());
        member("description", metric.description());
        member("unit", metric.unit());
        list("metadata", metric.metadata());
        if (metric.has_gauge())
            always("gauge", metric.gauge());
        else if (metric.has_sum())
            always("sum", metric.sum());
        else if (metric.has_histogram())
            always("histogram", metric.histogram());
        else if (metric.has_exponential_histogram())
            always("exponentialHistogram", metric.exponential_histogram());
        else if (metric.has_summary())
            always("summary", metric.summary());
    }
    /// A metric's data, of any kind.
    template <class Body>
        requires requires(Body body) { body.data_points(); }
    void members(const Body& body) {
        list("dataPoints", body.data_points());
        if constexpr (requires { body.aggregation_temporality(); })
            member("aggregationTemporality", body.aggregation_temporality());
        if constexpr (requires { body.is_monotonic(); })
            member("isMonotonic", body.is_monotonic());
    }
    template <class Point>
    void pointMembers(const Point& point) {
        list("attributes", point.attributes());
        member("startTimeUnixNano", point.start_time_unix_nano());
        member("timeUnixNano", point.time_unix_nano());
        member("flags", point.flags());
        if constexpr (requires { point.exemplars(); })
            list("exemplars", point.exemplars());
    }
    template <class Message>
    void number(const Message& message) {
        if (message.has_as_double())
            always("asDouble", message.as_double());
        else if (message.has_as_int())
            always("asInt", message.as_int());
    }
    template <class Point>
    void histogramMembers(const Point& point) {
        pointMembers(point);
        member("count", point.count());
        if (point.has_sum())
            always("sum", point.sum());
        if (point.has_min())
            always("min", point.min());
        if (point.has_max())
            always("max", point.max());
    }
    void members(const otlp::NumberDataPoint& point) {
        pointMembers(point);
        number(point);
    }
    void members(const otlp::HistogramDataPoint& point) {
        histogramMembers(point);
        list("bucketCounts", point.bucket_counts());
        list("explicitBounds", point.explicit_bounds());
    }
    void members(const otlp::ExponentialHistogramDataPoint& point) {
        histogramMembers(point);
        member("scale", point.scale());
        member("zeroCount", point.zero_count());
        member("zeroThreshold", point.zero_threshold());
        always("positive", point.positive());
        always("negative", point.negative());
    }
    void members(const otlp::ExponentialHistogramDataPoint::Buckets& buckets) {
        member("offset", buckets.offset());
        list("bucketCounts", buckets.bucket_counts());
    }
    void members(const otlp::SummaryDataPoint& point) {
        pointMembers(point);
        member("count", point.count());
        member("sum", point.sum());
        list("quantileValues", point.quantile_values());
    }
    void members(const otlp::SummaryDataPoint::ValueAtQuantile& quantile) {
        member("quantile", quantile.quantile());
        member("value", quantile.value());
    }
    void members(const otlp::Exemplar& exemplar) {
        list("filteredAttributes", exemplar.filtered_attributes());
        member("timeUnixNano", exemplar.time_unix_nano());
        number(exemplar);
        ids(exemplar);
    }

    JsonWriter json_;
};

} // namespace

std::string toOtlpJson(const wire::otlp::TracesData& message) {
    return OtlpJsonPrinter().print(message);
}

std::string toOtlpJson(const wire::otlp::ProfilesData& message) {
    return OtlpJsonPrinter().print(message);
}

std::string toOtlpJson(const wire::otlp::LogsData& message) {
    return OtlpJsonPrinter().print(message);
}

std::string toOtlpJson(const wire::otlp::MetricsData& message) {
    return OtlpJsonPrinter().print(message);
}

} // namespace spanfire::exports
