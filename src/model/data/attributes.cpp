#include "model/data/attributes.h"

#include "model/data/value_json.h"

#include <fmt/core.h>

namespace spanfire::data {

const Attribute* findAttribute(const Dictionary& dictionary, AttributesId set,
                               std::string_view key) {
    for (const auto& attribute : dictionary[set])
        if (dictionary[attribute.key] == key)
            return &attribute;
    return nullptr;
}

std::string valueText(const Dictionary& dictionary, const Value& value) {
    switch (value.kind) {
    case ValueKind::String:
        return std::string(dictionary[value.text]);
    case ValueKind::Bytes:
        return toHex(dictionary[value.text]);
    case ValueKind::Double:
        return fmt::format("{}", value.asDouble());
    case ValueKind::Bool:
    case ValueKind::Int:
    case ValueKind::Array:
    case ValueKind::Map: {
        JsonWriter json;
        writeJson(json, dictionary, value);
        return json.text();
    }
    case ValueKind::Empty:
        break;
    }
    return {};
}

std::string attributeText(const Dictionary& dictionary, AttributesId set, std::string_view key) {
    const auto* attribute = findAttribute(dictionary, set, key);
    return attribute ? valueText(dictionary, attribute->value) : std::string();
}

std::string_view serviceName(const Dictionary& dictionary, ResourceId resource) {
    const auto* name = findAttribute(dictionary, dictionary[resource].attributes, "service.name");
    return name ? dictionary[name->value.text] : std::string_view();
}

} // namespace spanfire::data
