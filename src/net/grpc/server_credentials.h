#pragma once

#include "net/auth/tls.h"

#include <grpcpp/security/server_credentials.h>

#include <memory>

namespace spanfire::net {

/// `tls` is null for none, and must outlive the server.
std::shared_ptr<grpc::ServerCredentials> credentialsFor(ServerTls* tls);

} // namespace spanfire::net
