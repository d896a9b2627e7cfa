#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace spanfire::formats {

/// A value in a parsed document. It keeps simdjson out of the decoders, and reads JSON as it is
/// found: a missing member is null, null is empty or zero, and a number may be in quotes. A value
/// of another type is refused.
class Json {
public:
    enum class Kind : std::uint8_t { Null, Bool, Integer, Real, String, Array, Object };

    /// The bits of a simdjson element or iterator.
    struct Handle {
        const void* document;
        std::size_t position;
        bool operator==(const Handle&) const = default;
    };

    class Iterator {
    public:
        Iterator() = default;
        Iterator(Handle at, bool overMembers) : at_(at), overMembers_(overMembers) {}
        Json operator*() const;
        std::string_view key() const; ///< Only of an object's member.
        Iterator& operator++();
        bool operator==(const Iterator& other) const { return at_ == other.at_; }

    private:
        Handle at_{};
        bool overMembers_ = false;
    };

    struct Range {
        Iterator first;
        Iterator last;
        Iterator begin() const { return first; }
        Iterator end() const { return last; }
        bool empty() const { return first == last; }
    };

    Json() = default;
    explicit Json(Handle handle) : handle_(handle) {}

    Kind kind() const;
    bool is(Kind wanted) const { return kind() == wanted; }
    explicit operator bool() const { return !is(Kind::Null); }

    /// The member with this lowerCamelCase key, which the document may spell in snake_case. Null
    /// for what is not an object.
    Json operator[](std::string_view key) const;
    /// The first item; null for what is not an array with one.
    Json front() const;
    Range items() const;
    Range members() const;

    std::string_view text() const;
    /// Exact. A number above the signed range keeps its 64 bits, and a fraction is rounded.
    std::int64_t integer() const;
    /// The same, but a number above the signed range is refused instead of turning negative.
    std::int64_t amount() const;
    double real() const;
    bool flag() const;
    /// The value as compact JSON.
    std::string serialized() const;

    /// Whether a document's key is `camelCase`, in that spelling or in snake_case.
    static bool isKey(std::string_view key, std::string_view camelCase);

private:
    [[noreturn]] void refuseAs(std::string_view expected) const;

    Handle handle_{};
};

class JsonParser {
public:
    JsonParser();
    ~JsonParser();

    /// The values last until the next call.
    Json parse(std::string_view text);
    /// Whether the last document had control characters in its strings, which were kept.
    bool foundStrayBytes() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace spanfire::formats
