#pragma once

#include "model/formats/otlp/request.h"
#include "model/reception/delivery.h"
#include "model/reception/scrape_target.h"

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::reception {

using formats::otlp::Signal;
inline constexpr std::array kSignals{Signal::Traces, Signal::Profiles, Signal::Logs,
                                     Signal::Metrics};

enum class Transport { Grpc, Http };

struct Sender {
    Transport transport = Transport::Http;
    std::string address;
    std::string agent; ///< Its User-Agent, if it gave one.

    bool operator==(const Sender&) const = default;
};

/// One request, or one connection that ended before making any. Its text comes from the sender.
struct Exchange {
    std::int64_t timeNs = 0;
    Sender sender;
    std::optional<Signal> signal;
    bool refused = false;
    std::string reason;        ///< Why it was refused, or why records were rejected.
    std::string revision;      ///< Of OTLP Profiles, as detected.
    std::int64_t bytes = 0;    ///< As sent.
    std::int64_t added = 0;    ///< Spans, samples, log records or data points.
    std::int64_t repeated = 0; ///< Records that the workspace already had.
    std::int64_t rejected = 0; ///< Invalid records of a request that was accepted.

    bool operator==(const Exchange&) const = default;
};

/// The sums of one signal's exchanges.
struct Arrivals {
    std::int64_t requests = 0; ///< Requests that were accepted.
    std::int64_t refused = 0;
    std::int64_t bytes = 0;
    std::int64_t added = 0;
    std::int64_t repeated = 0;
    std::int64_t rejected = 0;
    std::int64_t lastNs = 0; ///< When the latest request was accepted.
    double perSecond = 0;    ///< Records added, over the last ten seconds.
    std::set<std::string> revisions;

    bool operator==(const Arrivals&) const = default;
};

/// What a receiver has seen since it started.
struct Status {
    std::array<Arrivals, kSignals.size()> arrivals;
    std::int64_t refused = 0;       ///< Includes requests that named no signal.
    std::int64_t partlyRefused = 0; ///< Accepted requests that had invalid records.
    /// The latest, newest first. Refusals are apart, so that good traffic does not push them out.
    /// A request that was partly refused is in both.
    std::deque<Exchange> accepted;
    std::deque<Exchange> refusals;
    Deliveries forwarded; ///< Empty unless it forwards.
    std::vector<ScrapeStatus> scraped;
    /// Why changed certificate files are not in use; empty if they are.
    std::string tlsObstacle;

    Arrivals& of(Signal signal) { return arrivals[static_cast<std::size_t>(signal)]; }
    const Arrivals& of(Signal signal) const { return arrivals[static_cast<std::size_t>(signal)]; }
    bool operator==(const Status&) const = default;
};

} // namespace spanfire::reception
