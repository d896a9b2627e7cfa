#pragma once

#include "net/otlp/intake.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace spanfire::net {

/// A request up to its body.
struct HttpHead {
    std::string_view method;
    std::string_view target;
    /// A header's value by its name; empty if it is absent.
    std::function<std::string_view(const char*)> header;
};

/// What the receiver makes of one HTTP request, apart from moving its bytes.
class HttpExchange {
public:
    /// For bytes that are no request at all.
    explicit HttpExchange(const std::string& peer);
    HttpExchange(const std::string& peer, const HttpHead& head,
                 std::span<const std::string> allowedOrigins);

    const Envelope& envelope() const { return envelope_; }

    /// The reply, if the head alone decides it: a refusal, a health check or a CORS preflight.
    const std::optional<Reply>& earlyReply() const { return earlyReply_; }

    bool isHealthCheck() const { return kind_ == Kind::Health; }
    /// A sender asks whether this is Pyroscope. The answer is no, but nothing has been refused.
    bool isProbe() const { return kind_ == Kind::Probe; }

    /// The whole response, as it goes on the wire.
    std::string response(const Reply& reply, bool keepAlive) const;

private:
    enum class Kind { Export, Health, Preflight, Probe };

    struct Body {
        std::string_view type;
        std::string bytes;
    };

    std::optional<Reply> route(const HttpHead& head);
    Body bodyOf(const Reply& reply) const;

    Envelope envelope_;
    Kind kind_ = Kind::Export;
    bool headOnly_ = false;
    std::string corsHeaders_;
    std::optional<Reply> earlyReply_;
};

} // namespace spanfire::net
