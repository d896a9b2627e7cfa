#pragma once

#include "model/query/entities/entity_tree.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spanfire::query {

/// The rate, errors and latency of some requests or calls. Only recorded spans count, so where
/// traces are sampled the true rate is higher.
struct Traffic {
    std::int64_t count = 0;
    std::int64_t errors = 0;
    std::int64_t p95Ns = 0;
    std::optional<double> perSecond; ///< None where there is no time to divide by.
};

/// Gathers requests or calls.
class TrafficTally {
public:
    void add(std::int64_t durationNs, bool failed);
    void add(const data::Span& span);
    void add(const TrafficTally& more);
    std::size_t size() const { return durations_.size(); }
    /// A window of zero gives no rate.
    Traffic over(std::int64_t windowNs);

private:
    std::vector<std::int64_t> durations_;
    std::int64_t errors_ = 0;
};

/// The percentile by nearest rank. It reorders the values, of which there must be one.
std::int64_t nearestRank(std::vector<std::int64_t>& values, std::size_t percent);

/// The time in which the selection's requests could have come. Zero for a single trace, which has
/// no rate.
std::int64_t rateWindowNs(const Dataset& data, const Selection& selection);

/// For each row, the requests that it began to serve in the range; for a silent service, the calls
/// to it. The rate of a service is over the whole range, and that of a version or a pod over the
/// time in which it ran.
std::vector<Traffic> trafficOfRows(const Dataset& data, const Entities& entities,
                                   std::span<const EntityRow> rows, const TimeRange& range);

/// "13/s", "2.5/s", "0.050/s"; without a rate, the count: "×13".
std::string rateText(const Traffic& traffic);
/// "0%", "<0.1%", "2.5%", "40%".
std::string errorShareText(const Traffic& traffic);
/// "760 requests (10.6/s), 3 failed (0.4%), p95 123 ms". `noun` is "request" or "call".
std::string describeTraffic(const Traffic& traffic, std::string_view noun);

} // namespace spanfire::query
