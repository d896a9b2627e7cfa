#pragma once

#include "model/base/result.h"
#include "model/formats/otlp/request.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace spanfire::reception {

enum class Protocol { Grpc, HttpProtobuf, HttpJson };

/// "grpc", "http/protobuf" or "http/json".
std::string_view nameOf(Protocol protocol);
Result<Protocol> parseProtocol(std::string_view text);

/// "gzip" is true, and "none" false.
Result<bool> parseGzip(std::string_view text);

/// An OTLP backend to hand data on to. What is not set comes from the OTEL_EXPORTER_OTLP_*
/// variables. Secrets are named by their files and never held here.
struct Destination {
    std::string url;
    std::optional<Protocol> protocol;
    std::optional<bool> gzip;
    std::optional<bool> isPyroscope; ///< Found out, if it is not set.
    std::string tokenFile;
    std::string headersFile;
    std::string tlsCa;
    std::string tlsCert;
    std::string tlsKey;
    std::optional<std::chrono::milliseconds> timeout;
    /// Before compression. It is just under what gRPC servers take by default.
    std::uint64_t maxRequestBytes = 4'000'000;
    std::set<formats::otlp::Signal> onlySignals; ///< Empty for all.

    bool takes(formats::otlp::Signal signal) const {
        return onlySignals.empty() || onlySignals.contains(signal);
    }
    bool operator==(const Destination&) const = default;
};

/// One setting of a destination, which `send` and the receiver each have a flag for.
struct DestinationOption {
    std::string_view sendFlag;
    std::string_view forwardFlag;
    std::string_view valueName;
    std::string_view label;
    std::string_view help;
    std::function<Result<void>(Destination&, std::string_view)> apply;
    /// What `apply` reads back; empty for a setting that is not used.
    std::function<std::string(const Destination&)> text;
};

/// The URL comes first.
std::span<const DestinationOption> destinationOptions();

} // namespace spanfire::reception
