#pragma once

#include "model/coverage/records.h"

namespace spanfire::coverage {

/// How pulled data falls short of what its backends hold.
struct Shortfalls {
    std::vector<std::string> sentences; ///< Each without a last full stop.
    /// The stored requests are fewer than those that ran, so their number and rate mean nothing.
    bool lacksRequests = false;
};

/// Of a workspace's coverage records; none for data that was not pulled.
Shortfalls shortfallsOf(std::span<const std::string> texts);

} // namespace spanfire::coverage
