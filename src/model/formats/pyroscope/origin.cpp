#include "model/formats/pyroscope/origin.h"

#include <map>

namespace spanfire::formats::pyroscope {
namespace {

/// Pyroscope's labels were long confined to letters, digits and underscores.
std::string_view conventionalKey(std::string_view label) {
    constexpr std::pair<std::string_view, std::string_view> kKeys[] = {
        {"service_name", "service.name"},
        {"service_namespace", "service.namespace"},
        {"service_version", "service.version"},
        {"service_instance_id", "service.instance.id"}};
    for (const auto& [spelled, key] : kKeys)
        if (label == spelled)
            return key;
    return label;
}

} // namespace

std::pair<data::ResourceId, data::ScopeId> originOf(const Labels& labels,
                                                    data::DictionaryBuilder& builder) {
    std::map<std::string_view, std::string_view> byKey;
    for (const auto& [label, value] : labels)
        byKey[conventionalKey(label)] = value;
    data::Scope scope;
    std::vector<data::Attribute> attributes;
    for (const auto& [key, value] : byKey)
        if (key == "otel.scope.name")
            scope.name = builder.intern(value);
        else if (key == "otel.scope.version")
            scope.version = builder.intern(value);
        else
            attributes.push_back(builder.attribute(key, value));
    return {builder.intern(data::Resource{.attributes = builder.attributes(attributes)}),
            builder.intern(scope)};
}

} // namespace spanfire::formats::pyroscope
