#include "net/sending/outcome.h"

#include "model/base/text.h"
#include "net/auth/json.h"

#include <fmt/core.h>
#include <otlp_replies.pb.h>

#include <algorithm>
#include <array>

namespace spanfire::net {
namespace {

using enum Outcome::Kind;

struct GrpcCode {
    std::string_view name;
    Outcome::Kind kind;
};

/// By number.
constexpr std::array<GrpcCode, 17> kGrpcCodes{{
    {"OK", Accepted},
    {"CANCELLED", Later},
    {"UNKNOWN", Refused},
    {"INVALID_ARGUMENT", Refused},
    {"DEADLINE_EXCEEDED", Later},
    {"NOT_FOUND", Blocked},
    {"ALREADY_EXISTS", Refused},
    {"PERMISSION_DENIED", Blocked},
    {"RESOURCE_EXHAUSTED", TooLarge}, // With a RetryInfo, it is `Later`.
    {"FAILED_PRECONDITION", Refused},
    {"ABORTED", Later},
    {"OUT_OF_RANGE", Later},
    {"UNIMPLEMENTED", Blocked},
    {"INTERNAL", Refused},
    {"UNAVAILABLE", Later},
    {"DATA_LOSS", Later},
    {"UNAUTHENTICATED", Blocked},
}};

template <class Message>
std::optional<Message> parsedAs(std::string_view bytes) {
    Message message;
    if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
        return std::nullopt;
    return message;
}

Outcome acceptedInProtobuf(std::string_view body) {
    const auto response =
        parsedAs<wire::otlp::ExportResponse>(body).value_or(wire::otlp::ExportResponse());
    const auto& partial = response.partial_success();
    return {Accepted, partial.error_message(), partial.rejected()};
}

/// The count's key differs by signal, and some servers write keys in snake case.
Outcome acceptedInJson(json_t* response) {
    auto* partial = json_object_get(response, "partialSuccess");
    partial = partial ? partial : json_object_get(response, "partial_success");
    Outcome outcome;
    for (auto* at = json_object_iter(partial); at; at = json_object_iter_next(partial, at)) {
        const std::string_view key = json_object_iter_key(at);
        const auto* value = json_object_iter_value(at);
        if (key.starts_with("error"))
            outcome.message = stringIn(value);
        else if (key.starts_with("rejected"))
            outcome.rejected =
                parseInt<std::int64_t>(stringIn(value)).value_or(json_integer_value(value));
    }
    return outcome;
}

Outcome::Kind kindOfFailure(int status, std::string_view reason) {
    const auto says = [text = lowerCase(reason)](std::string_view words) {
        return text.find(words) != text.npos;
    };
    switch (status) {
    case 429:
    case 502:
    case 503:
    case 504:
        return Later;
    case 413:
        return TooLarge;
    case 400:
        // The Collector gives this status for a large body, and Go and nginx for plain HTTP on a
        // TLS port.
        return says("body too large")                       ? TooLarge
               : says("https server") || says("https port") ? Blocked
                                                            : Refused;
    case 409:
    case 422:
    case 500:
        return Refused;
    default:
        return Blocked;
    }
}

std::optional<std::chrono::milliseconds> retryDelayIn(std::string_view rpcStatus) {
    constexpr std::int64_t kMostSeconds = 365 * 24 * 3600;
    const auto status =
        parsedAs<wire::otlp::RpcStatus>(rpcStatus).value_or(wire::otlp::RpcStatus());
    for (const auto& detail : status.details()) {
        const auto info = detail.type_url().ends_with("/google.rpc.RetryInfo")
                              ? parsedAs<wire::otlp::RetryInfo>(detail.value())
                              : std::nullopt;
        if (info)
            return std::chrono::seconds(
                       std::clamp<std::int64_t>(info->retry_delay().seconds(), 0, kMostSeconds)) +
                   ceil<std::chrono::milliseconds>(
                       std::chrono::nanoseconds(info->retry_delay().nanos()));
    }
    return std::nullopt;
}

} // namespace

std::string reasonIn(const HttpResponse& response) {
    if (const auto json = parseJsonObject(response.body))
        for (auto* holder : {json.get(), json_object_get(json.get(), "error")})
            if (const auto message = stringAt(holder, "message"); !message.empty())
                return std::string(message);
    if (response.contentType.find("protobuf") != std::string_view::npos)
        return parsedAs<wire::otlp::RpcStatus>(response.body)
            .value_or(wire::otlp::RpcStatus())
            .message();
    auto text = trim(response.body);
    if (text.starts_with('<')) {
        constexpr std::string_view kTitle = "<title>";
        const auto title = text.find(kTitle);
        text = title == text.npos ? "" : text.substr(title + kTitle.size());
        text = text.substr(0, text.find('<'));
    }
    return std::string(text);
}

Outcome outcomeOf(const HttpResponse& response) {
    if (response.status / 100 == 2) {
        if (response.contentType.starts_with("text/html") && trim(response.body).starts_with('<'))
            return {.kind = Blocked,
                    .message = "it answered with a web page, so this is not an OTLP endpoint",
                    .isUnknownPath = true};
        const auto json = parseJsonObject(response.body);
        return json ? acceptedInJson(json.get()) : acceptedInProtobuf(response.body);
    }
    const auto reason =
        response.status / 100 == 3 ? "a redirect, which is not followed" : reasonIn(response);
    return {.kind = kindOfFailure(response.status, reason),
            .message =
                fmt::format("HTTP {}{}{}", response.status, reason.empty() ? "" : ": ", reason),
            .retryAfter = response.retryAfter,
            .isUnknownPath = response.status == 404 || response.status == 405};
}

Outcome outcomeOf(const GrpcResponse& response) {
    const bool known = response.status >= 0 && response.status < std::ssize(kGrpcCodes);
    const auto& code = kGrpcCodes[known ? response.status : 2];
    if (code.kind == Accepted)
        return acceptedInProtobuf(response.body);
    const auto delay = retryDelayIn(response.body);
    return {.kind = code.kind == TooLarge && delay ? Later : code.kind,
            .message = fmt::format("gRPC {}{}{}", code.name, response.message.empty() ? "" : ": ",
                                   response.message),
            .retryAfter = delay,
            .isUnknownPath = code.name == "UNIMPLEMENTED"};
}

} // namespace spanfire::net
