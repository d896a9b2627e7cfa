#pragma once

#include "model/reception/address.h"

#include <chrono>
#include <string>
#include <vector>

namespace spanfire::bench {

/// Sends files of OTLP requests over gRPC as fast as they are acknowledged, and starts over with
/// the first until `atLeast` has passed. A file's name says whether it holds traces or profiles.
/// Returns the seconds after which each request was acknowledged, and throws on a refusal.
std::vector<double> sendFiles(const reception::Address& to, const std::vector<std::string>& files,
                              std::chrono::seconds atLeast);

} // namespace spanfire::bench
