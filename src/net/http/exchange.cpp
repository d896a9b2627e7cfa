#include "net/http/exchange.h"

#include "model/base/text.h"
#include "net/otlp/routes.h"

#include <boost/beast/http/status.hpp>

#include <algorithm>

namespace spanfire::net {
namespace {

using formats::Compression;
using formats::otlp::Encoding;

constexpr std::string_view kJsonType = "application/json";
constexpr std::string_view kProtobufType = "application/x-protobuf";
constexpr std::string_view kConnectProtobufType = "application/proto";
constexpr std::string_view kPyroscopePath = "/ingest";

std::optional<Encoding> encodingNamed(std::string_view contentType) {
    const auto type = lowerCase(trim(contentType.substr(0, contentType.find(';'))));
    if (type == kJsonType)
        return Encoding::Json;
    if (type == kProtobufType || type == kConnectProtobufType || type == "application/protobuf")
        return Encoding::Protobuf;
    return std::nullopt;
}

std::optional<Compression> compressionNamed(std::string_view contentEncoding) {
    static constexpr std::pair<std::string_view, Compression> kNames[] = {
        {"", Compression::None},
        {"identity", Compression::None},
        {"gzip", Compression::Gzip},
        {"x-gzip", Compression::Gzip},
        {"deflate", Compression::Zlib},
        {"zlib", Compression::Zlib},
        {"zstd", Compression::Zstd},
        {"lz4", Compression::Lz4},
        {"snappy", Compression::SnappyBlock},
        {"x-snappy-framed", Compression::SnappyFramed},
    };
    const auto name = lowerCase(contentEncoding);
    for (const auto& [known, compression] : kNames)
        if (name == known)
            return compression;
    return std::nullopt;
}

bool originMatches(std::string_view pattern, std::string_view origin) {
    const auto star = pattern.find('*');
    if (star == pattern.npos)
        return origin == pattern;
    return origin.size() >= pattern.size() && origin.starts_with(pattern.substr(0, star)) &&
           origin.ends_with(pattern.substr(star + 1));
}

std::string corsHeadersFor(const HttpHead& head) {
    auto headers = fmt::format("Access-Control-Allow-Origin: {}\r\n"
                               "Access-Control-Allow-Credentials: true\r\n"
                               "Access-Control-Expose-Headers: Retry-After\r\n"
                               "Vary: Origin\r\n",
                               head.header("origin"));
    if (head.method == "OPTIONS")
        headers += fmt::format("Access-Control-Allow-Methods: POST\r\n"
                               "Access-Control-Allow-Headers: {}\r\n"
                               "Access-Control-Allow-Private-Network: true\r\n"
                               "Access-Control-Max-Age: 600\r\n",
                               head.header("access-control-request-headers"));
    return headers;
}

std::string_view queryOf(const HttpHead& head) {
    const auto mark = head.target.find('?');
    return mark == head.target.npos ? "" : head.target.substr(mark + 1);
}

/// The query may hold a secret, and is never quoted.
std::string_view pathOf(const HttpHead& head) {
    auto path = head.target.substr(0, head.target.find('?'));
    // An endpoint that ends in a slash, with the signal's path appended.
    while (path.starts_with("//"))
        path.remove_prefix(1);
    return path;
}

std::string headerFor(Verdict verdict) {
    switch (verdict) {
    case Verdict::Unavailable:
        return fmt::format("Retry-After: {}\r\n", kRetryAfterSeconds);
    case Verdict::Unauthenticated:
        return "WWW-Authenticate: Bearer\r\n";
    case Verdict::WrongMethod:
        return "Allow: POST\r\n";
    default:
        return {};
    }
}

} // namespace

HttpExchange::HttpExchange(const std::string& peer)
    : envelope_{.sender = {reception::Transport::Http, peer}, .encoding = Encoding::Json} {}

HttpExchange::HttpExchange(const std::string& peer, const HttpHead& head,
                           std::span<const std::string> allowedOrigins)
    : HttpExchange(peer) {
    envelope_.sender.agent = head.header("user-agent");
    if (pathOf(head) == kPyroscopePath) {
        envelope_.signal = reception::Signal::Profiles;
        envelope_.upload = {std::string(queryOf(head)), std::string(head.header("content-type"))};
    } else {
        envelope_.signal = signalAt(reception::Transport::Http, pathOf(head));
        envelope_.isPush = pathOf(head) == kPushPath;
        envelope_.encoding = encodingNamed(head.header("content-type")).value_or(Encoding::Json);
    }
    headOnly_ = head.method == "HEAD";

    // Only browsers send an origin. Refusing outright also stops a page whose own host name has
    // been pointed at this machine, for which a browser asks no permission.
    if (const auto origin = lowerCase(head.header("origin")); !origin.empty()) {
        if (std::ranges::none_of(allowedOrigins,
                                 [&](const auto& each) { return originMatches(each, origin); })) {
            earlyReply_ = {Verdict::Forbidden,
                           fmt::format("pages from {} may not send; see --cors-origin", origin)};
            return;
        }
        corsHeaders_ = corsHeadersFor(head);
    }
    earlyReply_ = route(head);
}

std::optional<Reply> HttpExchange::route(const HttpHead& head) {
    if (pathOf(head) == "/health" && (head.method == "GET" || headOnly_)) {
        kind_ = Kind::Health;
        return Reply{};
    }
    if (pathOf(head) == kBuildInfoPath && head.method == "GET")
        kind_ = Kind::Probe;
    if (!envelope_.signal)
        return Reply{Verdict::NotFound,
                     fmt::format("nothing at {}; send to /v1/traces, /v1/logs, /v1/metrics, "
                                 "/v1development/profiles, {} or {}",
                                 pathOf(head), kPyroscopePath, kPushPath)};
    if (head.method == "OPTIONS" && !corsHeaders_.empty()) {
        kind_ = Kind::Preflight;
        return Reply{};
    }
    if (head.method != "POST")
        return Reply{Verdict::WrongMethod, fmt::format("sending needs POST, not {}", head.method)};
    if (!envelope_.upload && !encodingNamed(head.header("content-type")))
        return Reply{Verdict::UnsupportedType,
                     fmt::format("Content-Type is '{}'; expected {} or {}",
                                 head.header("content-type"), kProtobufType, kJsonType)};
    const auto compression = compressionNamed(head.header("content-encoding"));
    if (!compression)
        return Reply{
            Verdict::UnsupportedType,
            fmt::format("Content-Encoding is '{}'; expected gzip, zstd, snappy, lz4 or deflate",
                        head.header("content-encoding"))};
    envelope_.compression = *compression;
    return std::nullopt;
}

HttpExchange::Body HttpExchange::bodyOf(const Reply& reply) const {
    const bool isJson = envelope_.encoding == Encoding::Json;
    if (isHealthCheck())
        return {kJsonType,
                fmt::format(R"({{"status":"{}"}})", reply.accepted() ? "SERVING" : "NOT_SERVING")};
    if (envelope_.isPush)
        return {isJson || !reply.accepted() ? kJsonType : kConnectProtobufType,
                encodeForConnect(reply, envelope_.encoding)};
    return {isJson ? kJsonType : kProtobufType,
            encode(reply, envelope_.signal.value_or(reception::Signal{}), envelope_.encoding)};
}

std::string HttpExchange::response(const Reply& reply, bool keepAlive) const {
    const int status = kind_ == Kind::Preflight ? 204 : httpStatus(reply.verdict);
    const auto phrase = obsolete_reason(static_cast<boost::beast::http::status>(status));
    const auto head =
        fmt::format("HTTP/1.1 {} {}\r\nConnection: {}\r\n{}{}", status,
                    std::string_view(phrase.data(), phrase.size()),
                    keepAlive ? "keep-alive" : "close", headerFor(reply.verdict), corsHeaders_);
    if (kind_ == Kind::Preflight)
        return head + "\r\n";
    const auto body = bodyOf(reply);
    return fmt::format("{}Content-Type: {}\r\nContent-Length: {}\r\n\r\n{}", head, body.type,
                       body.bytes.size(), headOnly_ ? "" : body.bytes);
}

} // namespace spanfire::net
