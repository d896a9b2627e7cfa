#pragma once

#include "cli/command.h"
#include "net/backends/api_client.h"

namespace spanfire::cli {

/// A flag for each setting of a connection, and `--timeout` and `--retry-for`.
void addConnectionFlags(Flags& flags, net::Connection& connection, net::ClientOptions& client);

} // namespace spanfire::cli
