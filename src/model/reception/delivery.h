#pragma once

#include "model/formats/otlp/request.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

/// What became of data that was handed on, in figures and in words.
namespace spanfire::reception {

/// The forwarding of one signal, counted in spans, samples, log records or data points. Some of its
/// text comes from the backend.
struct Delivery {
    std::string url;
    std::int64_t requests = 0; ///< Requests that were accepted.
    std::int64_t sent = 0;     ///< Records of those requests.
    /// What the backend rejected of the sent records, by its own count. For profiles, it counts
    /// profiles and not samples.
    std::int64_t rejected = 0;
    std::int64_t refused = 0; ///< Records of requests that were refused for good.
    std::int64_t waiting = 0;
    /// All records that retention has ever dropped while they waited.
    std::int64_t dropped = 0;

    std::string rejection;       ///< The latest partial success; a warning if nothing is rejected.
    std::string refusal;         ///< The latest reason for `refused`.
    std::string obstacle;        ///< Why records wait; empty while requests get through.
    std::set<std::string> notes; ///< Warnings, such as what requests could not hold.

    /// The obstacle is that the backend has no path or service for this signal.
    bool isUnknownSignal = false;

    bool operator==(const Delivery&) const = default;
};

using Deliveries = std::map<formats::otlp::Signal, Delivery>;

/// "12 spans, 3 log records" for one of the counts; empty if it is zero for all.
std::string listRecords(const Deliveries& deliveries, std::int64_t Delivery::* count);

/// A line for each loss or change on the way. Its key is a topic, which stays the same as the
/// line's figures grow.
std::map<std::string, std::string> lossesOf(const Deliveries& deliveries);

/// Why records wait, a line for each reason. `signalsFlag` is the flag that chooses signals.
std::vector<std::string> obstaclesOf(const Deliveries& deliveries,
                                     std::string_view signalsFlag = "--forward-signals");

} // namespace spanfire::reception
