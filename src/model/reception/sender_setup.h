#pragma once

#include "model/reception/settings.h"

#include <string>

/// What a sender needs in order to reach a receiver. Tokens appear only as a variable's name.
namespace spanfire::reception {

/// What a sender on this machine would use for one of the addresses: "http://127.0.0.1:4318".
std::string urlOf(const Address& address, const Settings& settings);

/// A whole Collector configuration that forwards the four signals, over gRPC unless that is off.
std::string collectorConfiguration(const Settings& settings);

/// Shell lines that export OTEL_EXPORTER_OTLP_*, for HTTP unless that is off.
std::string sdkEnvironment(const Settings& settings);

} // namespace spanfire::reception
