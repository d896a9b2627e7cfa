#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace spanfire {

/// The id's 8 bytes read as a big-endian number. Zero means no span.
enum class SpanId : std::uint64_t {};

/// The id's 16 bytes as two big-endian numbers. Zero means no trace.
struct TraceId {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    explicit operator bool() const { return high != 0 || low != 0; }
    auto operator<=>(const TraceId&) const = default;

    template <class State>
    friend State AbslHashValue(State state, const TraceId& id) { // NOLINT: Abseil's name.
        return State::combine(std::move(state), id.high, id.low);
    }
};

/// The number behind an enum id, such as its position in its table.
template <class Id>
    requires std::is_enum_v<Id>
constexpr std::underlying_type_t<Id> raw(Id id) {
    return static_cast<std::underlying_type_t<Id>>(id);
}

/// Lower-case and zero-padded.
std::string toHex(SpanId id);
std::string toHex(TraceId id);
std::string toHex(std::string_view bytes);

/// Exactly 16 and 32 hex digits, in either case.
std::optional<SpanId> spanIdFromHex(std::string_view text);
std::optional<TraceId> traceIdFromHex(std::string_view text);

/// Exactly 8 and 16 bytes.
std::optional<SpanId> spanIdFromBytes(std::string_view bytes);
std::optional<TraceId> traceIdFromBytes(std::string_view bytes);
std::string toBytes(SpanId id);
std::string toBytes(TraceId id);

} // namespace spanfire
