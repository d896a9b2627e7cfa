#pragma once

#include "model/analysis/compare/request_means.h"
#include "model/query/entities/entity_services.h"

#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace spanfire::analysis::diagnosis {

/// Positions in the tables of `explain`: services, routes, parts, requests and hops.
using Index = std::uint32_t;
inline constexpr Index kNone = std::numeric_limits<Index>::max();

inline constexpr double kMillisecondNs = 1e6;

/// One service, as far as it is selected.
struct ServiceScope {
    query::Service service;     ///< Has only the deploys whose two versions are both selected.
    query::Selection selection; ///< The user's, narrowed to the service.

    std::string language; ///< Its `telemetry.sdk.language`.
};

/// What a resource says about the process that it describes.
struct Process {
    Index service = kNone;
    std::string version;
    query::Matcher host; ///< Empty if it names none.
};

/// Divides the data into a base and the time of a change. At a deploy, the deployed service is
/// divided by version instead, since its old and new pods may run side by side.
struct Split {
    static constexpr std::int64_t kOpenEnd = std::numeric_limits<std::int64_t>::max();

    std::int64_t baseFromNs = -kOpenEnd;
    std::int64_t sinceNs = 0;
    std::int64_t untilNs = kOpenEnd; ///< Included.
    const query::Deploy* deploy = nullptr;
    Index service = kNone; ///< That was deployed.

    bool ended() const { return untilNs != kOpenEnd; }
    bool operator==(const Split&) const = default;
};

/// The services and spans that `explain` was asked about.
struct Scope {
    const query::Dataset& data;
    query::Selection selection;
    std::optional<std::int64_t> sinceNs; ///< The start of the trouble, if the user gave it.
    std::stop_token stop;

    std::vector<query::Activity> activities;
    /// Data that names no service at all has one here, with no name.
    std::vector<ServiceScope> services;
    std::vector<Process> processes;      ///< By resource.
    std::vector<query::SpanIndex> spans; ///< Depth first.
    TimeRange time;                      ///< Of those spans' starts, or else of the profiles.
    bool lacksRequests = false;          ///< The traces are a sample, and the profiles are not.

    const Process& processOf(data::ResourceId resource) const { return processes[raw(resource)]; }
    Index serviceOf(query::SpanIndex span) const {
        return processOf(data.spans()[span].resource).service;
    }
    const std::string& nameOf(Index service) const { return services[service].service.name; }

    /// `kBase`, `kNext`, or neither.
    std::optional<std::size_t> sideOf(const Split& split, std::int64_t timeNs,
                                      data::ResourceId resource) const;
    /// The time of the change, as far as there is data.
    TimeRange during(const Split& split) const;
    /// Whether it is over soon, by the clock and compared with the data.
    bool isBrief(const Split& split) const;
    /// Whether most of the shorter change falls within the longer.
    bool coincide(const Split& a, const Split& b) const;
    /// A split for each of the service's latest deploys, the latest first.
    std::vector<Split> deploySplits(Index service) const;
    /// The splits that are tested without a search: the user's, or else those of deploys.
    std::vector<Split> givenSplits(Index service) const;
};

Result<Scope> scopeOf(const query::Dataset& data, const query::Selection& selection,
                      std::optional<std::int64_t> sinceNs, std::stop_token stop);

} // namespace spanfire::analysis::diagnosis
