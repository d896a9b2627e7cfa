#pragma once

#include "net/auth/tls.h"
#include "net/otlp/intake.h"
#include "net/socket/port.h"

#include <memory>

namespace spanfire::net {

/// OTLP over HTTP/1.1, on one thread that only moves bytes.
class HttpServer {
public:
    /// `tls` is null for none, and must outlive the server.
    static std::unique_ptr<HttpServer> start(Port port, const reception::Settings& settings,
                                             ServerTls* tls, Intake& intake);
    /// Sends the replies that are ready, so the intake must be closed first.
    virtual ~HttpServer() = default;
};

} // namespace spanfire::net
