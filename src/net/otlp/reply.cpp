#include "net/otlp/reply.h"

#include "model/base/json_writer.h"

#include <otlp_replies.pb.h>

#include <array>

namespace spanfire::net {
namespace {

using formats::otlp::Signal;

struct Statuses {
    int http;
    int grpc;
    std::string_view connect; ///< The name of the gRPC status, as Connect spells it.
};

/// In the order of `Verdict`.
constexpr std::array<Statuses, 9> kStatuses{{
    {200, 0, "ok"},
    {400, 3, "invalid_argument"},
    {401, 16, "unauthenticated"},
    {403, 7, "permission_denied"},
    {404, 12, "unimplemented"},
    {405, 12, "unimplemented"},
    {413, 8, "resource_exhausted"}, // Final as long as it has no RetryInfo.
    {415, 3, "invalid_argument"},
    {503, 14, "unavailable"},
}};

bool isPartial(const Reply& reply) {
    return reply.rejected != 0 || !reply.message.empty();
}

std::string asJson(const Reply& reply, Signal signal) {
    static constexpr std::array kRejectedKeys{"rejectedSpans", "rejectedProfiles",
                                              "rejectedLogRecords", "rejectedDataPoints"};
    JsonWriter json;
    json.beginObject();
    if (!reply.accepted())
        json.field("code", grpcStatus(reply.verdict)).field("message", reply.message);
    else if (isPartial(reply))
        json.key("partialSuccess")
            .beginObject()
            .field(kRejectedKeys[static_cast<std::size_t>(signal)], std::to_string(reply.rejected))
            .field("errorMessage", reply.message)
            .endObject();
    return json.endObject().text();
}

std::string asResponse(const Reply& reply) {
    wire::otlp::ExportResponse response;
    if (isPartial(reply)) {
        response.mutable_partial_success()->set_rejected(reply.rejected);
        response.mutable_partial_success()->set_error_message(reply.message);
    }
    return response.SerializeAsString();
}

std::string asRpcStatus(const Reply& reply) {
    wire::otlp::RpcStatus status;
    status.set_code(grpcStatus(reply.verdict));
    status.set_message(reply.message);
    if (reply.verdict == Verdict::Unavailable) {
        wire::otlp::RetryInfo retry;
        retry.mutable_retry_delay()->set_seconds(kRetryAfterSeconds);
        auto* detail = status.add_details();
        detail->set_type_url("type.googleapis.com/google.rpc.RetryInfo");
        detail->set_value(retry.SerializeAsString());
    }
    return status.SerializeAsString();
}

} // namespace

Reply replyTo(const Error& error) {
    switch (error.code) {
    case Errc::Malformed:
    case Errc::Unsupported:
        return {Verdict::Invalid, error.message};
    case Errc::TooLarge:
        return {Verdict::TooLarge, error.message};
    default:
        return {Verdict::Unavailable, error.message};
    }
}

int httpStatus(Verdict verdict) {
    return kStatuses[static_cast<std::size_t>(verdict)].http;
}

int grpcStatus(Verdict verdict) {
    return kStatuses[static_cast<std::size_t>(verdict)].grpc;
}

std::string encode(const Reply& reply, Signal signal, formats::otlp::Encoding encoding) {
    if (encoding == formats::otlp::Encoding::Json)
        return asJson(reply, signal);
    return reply.accepted() ? asResponse(reply) : asRpcStatus(reply);
}

std::string encodeForConnect(const Reply& reply, formats::otlp::Encoding encoding) {
    if (reply.accepted())
        return encoding == formats::otlp::Encoding::Json ? "{}" : "";
    return JsonWriter()
        .beginObject()
        .field("code", kStatuses[static_cast<std::size_t>(reply.verdict)].connect)
        .field("message", reply.message)
        .endObject()
        .text();
}

} // namespace spanfire::net
