#include "model/exports/otlp_common.h"

#include "model/base/text.h"

namespace spanfire::exports {

Result<std::string> serialized(const google::protobuf::MessageLite& message) {
    std::string bytes;
    if (!message.SerializeToString(&bytes))
        return fail(Errc::TooLarge, "one OTLP message holds at most 2 GiB; narrow the selection");
    return bytes;
}

std::string OtlpCommon::text(data::StringId id) const {
    return validUtf8(dictionary_[id]);
}

/// Recurses at most `kMaxValueDepth` deep.
void OtlpCommon::fill(wire::otlp::AnyValue& to, const data::Value& value) const {
    switch (value.kind) {
    case data::ValueKind::String:
        return to.set_string_value(text(value.text));
    case data::ValueKind::Bool:
        return to.set_bool_value(value.number != 0);
    case data::ValueKind::Int:
        return to.set_int_value(value.number);
    case data::ValueKind::Double:
        return to.set_double_value(value.asDouble());
    case data::ValueKind::Bytes:
        return to.set_bytes_value(std::string(dictionary_[value.text]));
    case data::ValueKind::Map:
        return fill(*to.mutable_kvlist_value()->mutable_values(), value.items);
    case data::ValueKind::Array:
        for (auto& array = *to.mutable_array_value(); const auto& item : dictionary_[value.items])
            fill(*array.add_values(), item.value);
        return;
    case data::ValueKind::Empty:
        return;
    }
}

void OtlpCommon::fill(KeyValues& to, data::AttributesId attributes) const {
    for (const auto& attribute : dictionary_[attributes]) {
        auto& pair = *to.Add();
        pair.set_key(text(attribute.key));
        fill(*pair.mutable_value(), attribute.value);
    }
}

void OtlpCommon::fill(wire::otlp::Resource& to, const data::Resource& resource) const {
    fill(*to.mutable_attributes(), resource.attributes);
    to.set_dropped_attributes_count(resource.droppedAttributes);
    for (const auto& from : dictionary_[resource.entityRefs]) {
        auto& ref = *to.add_entity_refs();
        ref.set_schema_url(text(from.schemaUrl));
        ref.set_type(text(from.type));
        for (const auto& each : dictionary_[from.idKeys])
            ref.add_id_keys(text(each.key));
        for (const auto& each : dictionary_[from.descriptionKeys])
            ref.add_description_keys(text(each.key));
    }
}

void OtlpCommon::fill(wire::otlp::InstrumentationScope& to, const data::Scope& scope) const {
    to.set_name(text(scope.name));
    to.set_version(text(scope.version));
    fill(*to.mutable_attributes(), scope.attributes);
    to.set_dropped_attributes_count(scope.droppedAttributes);
}

} // namespace spanfire::exports
