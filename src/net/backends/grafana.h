#pragma once

#include "net/backends/api_client.h"

namespace spanfire::net {

/// A Jaeger, Tempo or Pyroscope that Grafana knows.
struct DataSource {
    std::string uid;
    std::string name;
    BackendKind kind{};

    bool isCalled(std::string_view text) const { return text == uid || text == name; }
};

Result<std::vector<DataSource>> listDataSources(ApiClient& grafana);

/// The number of the organisation that the credentials sign in to; empty if Grafana does not say.
Result<std::string> organisationOf(ApiClient& grafana);

/// The data source through Grafana's proxy, with Grafana's credentials.
Endpoint proxied(Endpoint grafana, const DataSource& source);

} // namespace spanfire::net
