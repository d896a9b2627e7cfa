#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// What a backend's reply means, by the OTLP specification.
namespace spanfire::net {

struct Outcome {
    enum class Kind {
        Accepted,
        TooLarge,
        Refused, ///< This request will never be taken, but others may.
        Later,   ///< It is to be sent again.
        Blocked, ///< None will be taken until someone mends a credential, a URL or the backend.
    };

    Kind kind = Kind::Accepted;
    /// With `Accepted`, the text of a partial success. Not yet made safe to show.
    std::string message;
    std::int64_t rejected = 0; ///< By a partial success.
    std::optional<std::chrono::milliseconds> retryAfter;
    bool isUnknownPath = false; ///< With `Blocked`: nothing there takes this signal.
};

/// What both channels say of a backend that takes a connection and then ends it.
inline constexpr const char* kHungUp =
    "it hung up without an answer; if that lasts, check the protocol, and http against https";

struct HttpResponse {
    int status = 0;
    std::string_view contentType;
    std::string_view body;
    std::optional<std::chrono::seconds> retryAfter;
};

/// A server's own words: the message of a google.rpc.Status or of Jaeger's error; else the body as
/// text, or a page's title.
std::string reasonIn(const HttpResponse& response);
Outcome outcomeOf(const HttpResponse& response);

struct GrpcResponse {
    int status = 0;
    std::string_view message;
    std::string_view body; ///< The response, or a failure's google.rpc.Status.
};

Outcome outcomeOf(const GrpcResponse& response);

} // namespace spanfire::net
