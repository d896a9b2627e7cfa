#pragma once

#include <jansson.h>

#include <memory>
#include <string_view>

/// Jansson is the JSON library that cjose speaks.
namespace spanfire::net {

using Json = std::shared_ptr<json_t>;

/// Null unless the text is one object in which no key repeats.
inline Json parseJsonObject(std::string_view text) {
    Json parsed(json_loadb(text.data(), text.size(), JSON_REJECT_DUPLICATES, nullptr), json_decref);
    return json_is_object(parsed.get()) ? parsed : nullptr;
}

/// Empty for anything but a string.
inline std::string_view stringIn(const json_t* value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

inline std::string_view stringAt(const json_t* object, const char* key) {
    return stringIn(json_object_get(object, key));
}

} // namespace spanfire::net
