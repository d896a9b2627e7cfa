#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire {

/// Writes compact JSON with exact 64-bit integers. (simdjson only reads.) Text that is not UTF-8
/// is mended, and a number that is not finite becomes null.
class JsonWriter {
public:
    JsonWriter& beginObject() { return open('{'); }
    JsonWriter& endObject() { return close('}'); }
    JsonWriter& beginArray() { return open('['); }
    JsonWriter& endArray() { return close(']'); }
    JsonWriter& key(std::string_view name);

    JsonWriter& value(std::string_view text);
    JsonWriter& value(const char* text) { return value(std::string_view(text)); }
    JsonWriter& value(const std::string& text) { return value(std::string_view(text)); }
    JsonWriter& value(double number);
    JsonWriter& value(bool flag) { return token(flag ? "true" : "false"); }
    JsonWriter& value(std::nullptr_t) { return token("null"); }
    JsonWriter& value(std::integral auto number) { return token(std::to_string(number)); }
    template <class T>
    JsonWriter& value(const std::optional<T>& item) {
        return item ? value(*item) : value(nullptr);
    }
    template <class T>
    JsonWriter& value(const std::vector<T>& items) {
        beginArray();
        for (const auto& item : items)
            value(item);
        return endArray();
    }

    template <class T>
    JsonWriter& field(std::string_view name, const T& item) {
        return key(name).value(item);
    }
    /// Empty text is written as null.
    JsonWriter& fieldOrNull(std::string_view name, std::string_view text) {
        return text.empty() ? field(name, nullptr) : field(name, text);
    }

    const std::string& text() const { return text_; }

private:
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);
    JsonWriter& token(std::string_view text);

    std::string text_;
    bool needsComma_ = false;
};

} // namespace spanfire
