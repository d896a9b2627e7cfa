#pragma once

#include "net/auth/tls.h"
#include "net/otlp/intake.h"
#include "net/socket/port.h"

#include <memory>
#include <optional>

namespace spanfire::net {

/// OTLP over HTTP/1.1, on one thread that only moves bytes.
class HttpServer {
public:
    static std::unique_ptr<HttpServer> start(Port port, const reception::Settings& settings,
                                             const std::optional<Tls>& tls, Intake& intake);
    /// Sends the replies that are ready, so the intake must be closed first.
    virtual ~HttpServer() = default;
};

} // namespace spanfire::net
