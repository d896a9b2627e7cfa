#pragma once

#include "net/backends/grafana.h"
#include "net/backends/pyroscope.h"
#include "net/backends/trace_backend.h"

namespace spanfire::net {

/// Where one pull takes its traces and its profiles from. Either may be null.
struct Backends {
    std::unique_ptr<TraceBackend> traces;
    std::unique_ptr<Pyroscope> profiles;
    std::vector<DataSource> dataSources; ///< All that Grafana has, if it was asked.
    /// Why Grafana gave no backend for traces or for profiles: it has several, and none was chosen.
    std::vector<std::string> undecided;
    std::vector<std::string> warnings;

    /// Of both.
    Result<std::set<std::string>> services(coverage::Interval time) const;
};

Result<Endpoint> endpointOf(const Connection& connection, BackendKind kind);

/// A backend that is named directly goes before one of Grafana's. `preferred` is a data source that
/// goes before both, and before those that the connection names.
Result<Backends> openBackends(std::span<const Connection> connections, const ClientOptions& options,
                              const std::string& preferred = {});

} // namespace spanfire::net
