#include "wire.h"

#include "model/base/json_writer.h"
#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace spanfire::test {
namespace {

constexpr int kVarint = 0, kFixed = 1, kBytes = 2;

std::string varintBytes(std::uint64_t value) {
    std::string bytes;
    for (; value > 127; value >>= 7)
        bytes += static_cast<char>(value | 128);
    return bytes + static_cast<char>(value);
}

std::string fixedBytes(std::uint64_t value) {
    std::string bytes;
    for (int shift = 0; shift < 64; shift += 8)
        bytes += static_cast<char>(value >> shift);
    return bytes;
}

std::pair<std::string, std::string> listOf(const std::vector<std::int64_t>& values,
                                           std::string (*encode)(std::uint64_t)) {
    std::string bytes;
    std::string json;
    for (const auto value : values) {
        bytes += encode(static_cast<std::uint64_t>(value));
        json += fmt::format("{}\"{}\"", json.empty() ? "" : ",", value);
    }
    return {bytes, "[" + json + "]"};
}

} // namespace

Wire& Wire::add(Key key, int wireType, std::string_view bytes, const std::string& json) {
    binary_ += varintBytes(static_cast<std::uint64_t>(key.number << 3 | wireType));
    binary_ += wireType == kBytes ? varintBytes(bytes.size()) : "";
    binary_ += bytes;
    if (!members_.empty() && members_.back().first == key.name && key.name.ends_with("[]"))
        members_.back().second += "," + json;
    else
        members_.emplace_back(key.name, json);
    return *this;
}

std::string Wire::json() const {
    std::string all;
    for (const auto& [name, value] : members_) {
        all += all.empty() ? "" : ",";
        all += name.ends_with("[]")
                   ? fmt::format("\"{}\":[{}]", name.substr(0, name.size() - 2), value)
                   : fmt::format("\"{}\":{}", name, value);
    }
    return "{" + all + "}";
}

Wire& Wire::varint(Key key, std::int64_t value) {
    return add(key, kVarint, varintBytes(static_cast<std::uint64_t>(value)), std::to_string(value));
}

Wire& Wire::flag(Key key) {
    return add(key, kVarint, "\x01", "true");
}

Wire& Wire::fixed(Key key, std::int64_t value) {
    return add(key, kFixed, fixedBytes(static_cast<std::uint64_t>(value)),
               fmt::format("\"{}\"", value));
}

Wire& Wire::real(Key key, double value) {
    return add(key, kFixed, fixedBytes(std::bit_cast<std::uint64_t>(value)),
               fmt::format("{}", value));
}

Wire& Wire::text(Key key, std::string_view value) {
    return add(key, kBytes, value, JsonWriter().value(value).text());
}

Wire& Wire::texts(Key key, const std::vector<std::string>& values) {
    for (const auto& value : values)
        text(key, value);
    return *this;
}

Wire& Wire::id(Key key, std::string_view hex) {
    std::string bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2)
        bytes += static_cast<char>(parseInt<int>(hex.substr(at, 2), 16).value());
    return add(key, kBytes, bytes, fmt::format("\"{}\"", hex));
}

Wire& Wire::packed(Key key, const std::vector<std::int64_t>& values) {
    const auto [bytes, list] = listOf(values, varintBytes);
    return values.empty() ? *this : add(key, kBytes, bytes, list);
}

Wire& Wire::packedFixed(Key key, const std::vector<std::int64_t>& values) {
    const auto [bytes, list] = listOf(values, fixedBytes);
    return values.empty() ? *this : add(key, kBytes, bytes, list);
}

Wire& Wire::message(Key key, const Wire& value) {
    return add(key, kBytes, value.binary(), value.json());
}

Wire& Wire::messages(Key key, const std::vector<Wire>& values) {
    for (const auto& value : values)
        message(key, value);
    return *this;
}

Wire keyValue(std::string_view key, std::string_view value) {
    return Wire()
        .text({1, "key"}, key)
        .message({2, "value"}, Wire().text({1, "stringValue"}, value));
}

Wire otlpSpan(std::string_view name, std::string_view idHex) {
    return Wire()
        .id({1, "traceId"}, kTraceHex)
        .id({2, "spanId"}, idHex)
        .text({5, "name"}, name)
        .fixed({7, "startTimeUnixNano"}, kTodayNs + 1)
        .fixed({8, "endTimeUnixNano"}, kTodayNs + 1001);
}

Wire otlpRequest(std::string_view signal, std::string_view recordsKey,
                 const std::vector<Wire>& records, const Wire& scope) {
    const auto inner = Wire().message({1, "scope"}, scope).messages({2, recordsKey}, records);
    const auto resource = Wire().message({1, "attributes[]"}, keyValue("service.name", "shop"));
    return Wire().message({1, fmt::format("resource{}[]", signal)},
                          Wire()
                              .message({1, "resource"}, resource)
                              .message({2, fmt::format("scope{}[]", signal)}, inner));
}

Wire traceRequest(std::string_view spanName, std::string_view idHex) {
    return otlpRequest("Spans", "spans[]", {otlpSpan(spanName, idHex)});
}

std::string withLength(std::string_view record) {
    auto length = fixedBytes(record.size()).substr(0, 4);
    std::ranges::reverse(length);
    return length + std::string(record);
}

Wire smallPprof(const Wire& extra, const std::vector<std::string>& moreStrings) {
    const auto location = [](int id) {
        return Wire().varint(1, id).message(4, Wire().varint(1, id));
    };
    return Wire()
        .message(1, Wire().varint(1, 1).varint(2, 2))
        .message(2, Wire(extra).packed(1, {2, 1}).packed(2, {3}))
        .message(2, Wire().packed(1, {1}).packed(2, {5}))
        .messages(4, {location(1), location(2)})
        .messages(5, {Wire().varint(1, 1).varint(2, 3), Wire().varint(1, 2).varint(2, 4)})
        .texts(6, {"", "cpu", "nanoseconds", "main", "work"})
        .texts(6, moreStrings);
}

} // namespace spanfire::test
