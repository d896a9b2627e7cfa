#pragma once

#include "model/reception/status.h"

#include <array>
#include <optional>
#include <string_view>

namespace spanfire::net {

struct Route {
    reception::Signal signal;
    std::string_view httpPath;
    std::string_view grpcMethod;
};

/// A path says nothing of the Profiles revision: some Collectors sent old bodies to the new one.
inline constexpr std::array<Route, 5> kRoutes{{
    {reception::Signal::Traces, "/v1/traces",
     "/opentelemetry.proto.collector.trace.v1.TraceService/Export"},
    {reception::Signal::Profiles, "/v1development/profiles",
     "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export"},
    {reception::Signal::Logs, "/v1/logs",
     "/opentelemetry.proto.collector.logs.v1.LogsService/Export"},
    {reception::Signal::Metrics, "/v1/metrics",
     "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export"},
    {reception::Signal::Profiles, "/v1experimental/profiles",
     "/opentelemetry.proto.collector.profiles.v1experimental.ProfilesService/Export"},
}};

/// Pyroscope's push service, which has this path over both gRPC and Connect.
inline constexpr std::string_view kPushPath = "/push.v1.PusherService/Push";

/// Where Pyroscope gives its version, by which a sender knows it.
inline constexpr std::string_view kBuildInfoPath = "/api/v1/status/buildinfo";

/// The one to send to: the first four are in the order of the signals.
inline const Route& routeOf(reception::Signal signal) {
    return kRoutes[static_cast<std::size_t>(signal)];
}

inline std::optional<reception::Signal> signalAt(reception::Transport transport,
                                                 std::string_view path) {
    if (path == kPushPath)
        return reception::Signal::Profiles;
    for (const auto& route : kRoutes)
        if (path == (transport == reception::Transport::Grpc ? route.grpcMethod : route.httpPath))
            return route.signal;
    return std::nullopt;
}

} // namespace spanfire::net
