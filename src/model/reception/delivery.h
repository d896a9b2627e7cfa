#pragma once

#include "model/formats/otlp/request.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

/// What became of data that was handed on, in figures and in words.
namespace spanfire::reception {

/// Of one signal. It counts spans, samples, log records or data points. Its text comes from the
/// backend in part.
struct Delivery {
    std::string url;
    std::int64_t requests = 0; ///< Those that were accepted.
    std::int64_t sent = 0;     ///< Records of those requests.
    /// What the backend left out of them, by its own count: of profiles, not samples.
    std::int64_t rejected = 0;
    std::int64_t refused = 0; ///< Records of requests that were refused for good.
    std::int64_t waiting = 0;
    std::int64_t dropped = 0; ///< By the workspace's size limit while they waited, ever.

    std::string rejection;       ///< The latest partial success; a warning if nothing is rejected.
    std::string refusal;         ///< The latest reason for `refused`.
    std::string obstacle;        ///< Why records wait; empty while requests get through.
    std::set<std::string> notes; ///< Warnings, such as what requests could not hold.

    bool operator==(const Delivery&) const = default;
};

using Deliveries = std::map<formats::otlp::Signal, Delivery>;

/// "12 spans, 3 log records" for one of the counts; empty if it is zero for all.
std::string listRecords(const Deliveries& deliveries, std::int64_t Delivery::* count);

/// What was lost or changed on the way, a line each, by a topic that stays as its figures grow.
std::map<std::string, std::string> lossesOf(const Deliveries& deliveries);

/// Why records wait, a line for each reason.
std::vector<std::string> obstaclesOf(const Deliveries& deliveries);

} // namespace spanfire::reception
