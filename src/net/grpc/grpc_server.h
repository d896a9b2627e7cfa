#pragma once

#include "net/auth/tls.h"
#include "net/otlp/intake.h"
#include "net/socket/port.h"

#include <memory>

namespace spanfire::net {

/// OTLP over gRPC, and the gRPC health check.
class GrpcServer {
public:
    /// `tls` is null for none, and must outlive the server.
    static Result<std::unique_ptr<GrpcServer>> start(Port port, const reception::Settings& settings,
                                                     ServerTls* tls, Intake& intake);
    /// Waits for every call to be answered, so the intake must be closed first.
    virtual ~GrpcServer() = default;
};

} // namespace spanfire::net
