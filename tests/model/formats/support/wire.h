#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spanfire::test {

/// Writes a protobuf message without a schema, in binary and in JSON at once. So a test can state
/// any revision's numbers and names, and check both encodings.
class Wire {
public:
    /// A name that ends in "[]" is a repeated field.
    struct Key {
        Key(int fieldNumber, std::string_view jsonName = {})
            : number(fieldNumber), name(jsonName) {}
        int number;
        std::string_view name;
    };

    Wire& varint(Key key, std::int64_t value);
    Wire& flag(Key key);
    Wire& fixed(Key key, std::int64_t value);
    Wire& real(Key key, double value);
    Wire& text(Key key, std::string_view value);
    Wire& texts(Key key, const std::vector<std::string>& values);
    Wire& id(Key key, std::string_view hex);
    Wire& packed(Key key, const std::vector<std::int64_t>& values);
    Wire& packedFixed(Key key, const std::vector<std::int64_t>& values);
    Wire& message(Key key, const Wire& value);
    Wire& messages(Key key, const std::vector<Wire>& values);

    const std::string& binary() const { return binary_; }
    std::string json() const;
    /// Both encodings.
    std::vector<std::string> both() const { return {binary(), json()}; }

private:
    Wire& add(Key key, int wireType, std::string_view bytes, const std::string& json);

    std::string binary_;
    std::vector<std::pair<std::string, std::string>> members_;
};

inline constexpr std::string_view kTraceHex = "5b8efff798038103d269b633813fc60c";
inline constexpr std::int64_t kTodayNs = 1'790'000'000'000'000'000;

/// OTLP's KeyValue with a string.
Wire keyValue(std::string_view key, std::string_view value);
Wire otlpSpan(std::string_view name, std::string_view idHex);
/// A request of one resource, the service "shop", and one scope. `signal` is "Spans", "Logs", ...
Wire otlpRequest(std::string_view signal, std::string_view recordsKey,
                 const std::vector<Wire>& records, const Wire& scope = {});
Wire traceRequest(std::string_view spanName, std::string_view idHex = "00000000000000a1");

/// As the Collector's file exporter frames a record.
std::string withLength(std::string_view record);

/// "main;work 3" and "main 5" in cpu nanoseconds; `extra` is added to the first sample.
Wire smallPprof(const Wire& extra = {}, const std::vector<std::string>& moreStrings = {});

} // namespace spanfire::test
