#pragma once

#include "model/base/ids.h"
#include "model/formats/io/json.h"

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::formats {

/// A protobuf message in either encoding. The default is the empty message.
struct Message {
    std::string_view bytes;
    std::optional<Json> json;
};

enum class WireType : std::uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

/// Walks a message's fields, so that one decoder reads both binary and JSON. Each item of a JSON
/// array is a field of its own, as on the wire. A value of the wrong type is refused.
class Fields {
public:
    explicit Fields(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}
    explicit Fields(const Message& message) : Fields(message.bytes) {
        if (message.json)
            startJson(*message.json);
    }

    bool next() { return isJson_ ? nextJson() : nextBinary(); }

    /// Whether this is the field with that number, or in JSON with one of those names. Number 0
    /// stands for a field that the revision at hand does not have.
    template <class... Names>
    bool is(std::uint32_t number, const Names&... names) const {
        return isJson_ ? number != 0 && (Json::isKey(key_, names) || ...) : number_ == number;
    }

    /// For binary messages only.
    std::uint32_t number() const { return number_; }
    WireType wireType() const { return type_; }

    /// A varint or a fixed-size number.
    std::int64_t integer() const {
        return !isJson_ && type_ != WireType::Bytes ? static_cast<std::int64_t>(scalar_)
                                                    : otherInteger();
    }
    std::uint64_t unsigned64() const { return static_cast<std::uint64_t>(integer()); }
    std::uint32_t unsigned32() const { return static_cast<std::uint32_t>(integer()); }
    std::int32_t zigzag32() const;
    bool flag() const;
    double real() const;
    /// JSON may give the name, which ends with one of `names`. Nothing for an unknown value.
    std::optional<std::uint8_t> enumeration(std::initializer_list<std::string_view> names) const;
    /// The text, if JSON gives one where a number might be.
    std::string_view nameIfGiven() const;

    std::string_view text() const {
        return !isJson_ && type_ == WireType::Bytes ? bytes_ : otherText();
    }
    /// In JSON base64; or hex, if it has the length of an id of `idBytes`.
    std::string bytes(std::size_t idBytes = 0) const;
    /// Zero if empty; nothing if it is not an id.
    std::optional<SpanId> spanId() const;
    std::optional<TraceId> traceId() const;
    Message message() const;

    /// Add the values of a repeated field, whether it is packed or not.
    void appendVarints(std::vector<std::int64_t>& values) const;
    void appendFixed64s(std::vector<std::int64_t>& values) const;
    void appendReals(std::vector<double>& values) const;

private:
    void startJson(const Json& json);
    bool nextBinary();
    bool nextJson();
    std::int64_t otherInteger() const;
    std::string_view otherText() const;
    [[noreturn]] void refuseAs(std::string_view expected) const;
    template <class Read>
    auto named(const Read& read) const;

    bool isJson_ = false;
    protozero::pbf_reader reader_;
    std::uint32_t number_ = 0;
    WireType type_ = WireType::Varint;
    std::uint64_t scalar_ = 0;
    std::string_view bytes_;
    Json::Range members_;
    Json::Range items_;
    std::string_view key_;
    Json value_;
};

/// Decodes a run of varints.
void appendPacked(std::string_view packed, std::vector<std::int64_t>& values);

/// The start of a binary field, for input that may end inside it.
struct FieldHeader {
    std::uint32_t number = 0;
    WireType type = WireType::Varint;
    std::size_t headerBytes = 0;
    std::uint64_t bodyBytes = 0; ///< Of a field of type `Bytes`; any other lies in the header.
};

inline constexpr std::size_t kMaxFieldHeaderBytes = 20;

/// Nothing if the bytes do not start with a whole header.
std::optional<FieldHeader> peekField(std::string_view bytes);

/// Either alphabet, with or without padding.
std::optional<std::string> fromBase64(std::string_view text);

} // namespace spanfire::formats
