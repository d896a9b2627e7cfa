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
    std::string print(const otlp::ProfilesData& message) {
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
        else if (const double real = any.double_value(); !std::isfinite(real))
            json_.field("doubleValue", std::isnan(real) ? "NaN"
                                       : real > 0       ? "Infinity"
                                                        : "-Infinity");
        else if (any.has_double_value())
            always("doubleValue", real);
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
        list("attributes", resource.attributes());
        member("droppedAttributesCount", resource.dropped_attributes_count());
        list("entityRefs", resource.entity_refs());
    }
    void members(const otlp::InstrumentationScope& scope) {
        member("name", scope.name());
        member("version", scope.version());
        list("attributes", scope.attributes());
        member("droppedAttributesCount", scope.dropped_attributes_count());
    }
    void members(const otlp::ProfilesData& all) {
        list("resourceProfiles", all.resource_profiles());
        always("dictionary", all.dictionary());
    }
    void members(const otlp::ResourceProfiles& group) {
        always("resource", group.resource());
        list("scopeProfiles", group.scope_profiles());
        member("schemaUrl", group.schema_url());
    }
    void members(const otlp::ScopeProfiles& group) {
        always("scope", group.scope());
        list("profiles", group.profiles());
        member("schemaUrl", group.schema_url());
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
    void members(const otlp::Link& link) {
        member("traceId", toHex(link.trace_id()));
        member("spanId", toHex(link.span_id()));
    }
    void members(const otlp::KeyValueAndUnit& attribute) {
        member("keyStrindex", attribute.key_strindex());
        if (attribute.has_value())
            always("value", attribute.value());
        member("unitStrindex", attribute.unit_strindex());
    }
    void members(const otlp::Stack& stack) { list("locationIndices", stack.location_indices()); }

    JsonWriter json_;
};

} // namespace

std::string toOtlpJson(const wire::otlp::ProfilesData& message) {
    return OtlpJsonPrinter().print(message);
}

} // namespace spanfire::exports
