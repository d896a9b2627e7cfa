#include "model/base/ids.h"

#include "model/base/text.h"

#include <fmt/core.h>

namespace spanfire {
namespace {

std::uint64_t readBigEndian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes)
        value = value << 8 | static_cast<unsigned char>(byte);
    return value;
}

} // namespace

std::string toHex(SpanId id) {
    return fmt::format("{:016x}", raw(id));
}

std::string toHex(TraceId id) {
    return fmt::format("{:016x}{:016x}", id.high, id.low);
}

std::string toHex(std::string_view bytes) {
    std::string text;
    for (const char byte : bytes)
        text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return text;
}

std::optional<SpanId> spanIdFromHex(std::string_view text) {
    const auto value = text.size() == 16 ? parseInt<std::uint64_t>(text, 16) : std::nullopt;
    return value ? std::optional(SpanId{*value}) : std::nullopt;
}

std::optional<TraceId> traceIdFromHex(std::string_view text) {
    if (text.size() != 32)
        return std::nullopt;
    const auto high = spanIdFromHex(text.substr(0, 16));
    const auto low = spanIdFromHex(text.substr(16));
    return high && low ? std::optional(TraceId{raw(*high), raw(*low)}) : std::nullopt;
}

std::optional<SpanId> spanIdFromBytes(std::string_view bytes) {
    return bytes.size() == 8 ? std::optional(SpanId{readBigEndian(bytes)}) : std::nullopt;
}

std::optional<TraceId> traceIdFromBytes(std::string_view bytes) {
    if (bytes.size() != 16)
        return std::nullopt;
    return TraceId{readBigEndian(bytes.substr(0, 8)), readBigEndian(bytes.substr(8))};
}

std::string toBytes(SpanId id) {
    std::string bytes;
    for (int shift = 56; shift >= 0; shift -= 8)
        bytes += static_cast<char>(raw(id) >> shift);
    return bytes;
}

std::string toBytes(TraceId id) {
    return toBytes(SpanId{id.high}) + toBytes(SpanId{id.low});
}

} // namespace spanfire
