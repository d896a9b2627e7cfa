#pragma once

#include "net/auth/tls.h"
#include "net/otlp/intake.h"
#include "net/socket/port.h"

#include <memory>
#include <optional>

namespace spanfire::net {

/// OTLP over gRPC, and the gRPC health check.
class GrpcServer {
public:
    static Result<std::unique_ptr<GrpcServer>> start(Port port, const reception::Settings& settings,
                                                     const std::optional<Tls>& tls, Intake& intake);
    /// Waits for every call to be answered, so the intake must be closed first.
    virtual ~GrpcServer() = default;
};

} // namespace spanfire::net
