#pragma once

#include "model/data/dictionary.h"

#include <string>
#include <string_view>

/// Reading attributes by name.
namespace spanfire::data {

/// The first attribute with this key, or null.
const Attribute* findAttribute(const Dictionary& dictionary, AttributesId set,
                               std::string_view key);

/// A value as people and matchers see it: text as it is, bytes in hex, arrays and maps as JSON.
std::string valueText(const Dictionary& dictionary, const Value& value);

/// The `valueText` of an attribute; empty where it is missing.
std::string attributeText(const Dictionary& dictionary, AttributesId set, std::string_view key);

/// A resource's `service.name`; empty where it has none.
std::string_view serviceName(const Dictionary& dictionary, ResourceId resource);

} // namespace spanfire::data
