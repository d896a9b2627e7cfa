#pragma once

#include "model/query/entities/entity_activity.h"
#include "model/query/selection/selection.h"

#include <span>
#include <string>
#include <vector>

namespace spanfire::query {

inline constexpr std::string_view kVersionKey = "service.version";

/// A service changed its version.
struct Deploy {
    std::string service;
    std::vector<Matcher> matchers; ///< They select the service, in all its versions.
    std::string from;
    std::string to;
    std::int64_t timeNs = 0; ///< When `to` first shows; zero if its data has no date.
    bool sideBySide = false; ///< Both run from the start of the data, and are ordered by number.

    bool operator==(const Deploy&) const = default;
};

/// A service that sends telemetry.
struct Service {
    std::string name;
    std::string space;             ///< Its `service.namespace`.
    std::vector<Matcher> matchers; ///< They name the namespace only where the name is ambiguous.
    std::vector<data::ResourceId> resources;
    Signals sent;
    std::vector<Deploy> deploys; ///< In order of time; a rollback is one too.
};

/// Sorted by name.
std::vector<Service> services(const data::Dictionary& dictionary,
                              std::span<const Activity> activities);

/// The deploys of every service, in order of time.
std::vector<Deploy> deploys(const Dataset& data);

/// Orders runs of digits by value, so that 1.9 comes before 1.10.
bool naturallyLess(std::string_view a, std::string_view b);

/// One resource attribute on two sides.
struct AttributeChange {
    std::string key;
    std::vector<std::string> before; ///< The distinct values, sorted.
    std::vector<std::string> after;

    bool changed() const { return before != after; }
};

/// Every attribute of the two groups of resources: the version first, then those that changed.
std::vector<AttributeChange> attributeChanges(const data::Dictionary& dictionary,
                                              std::span<const data::ResourceId> before,
                                              std::span<const data::ResourceId> after);

/// The same for the service's resources in the deploy's two versions.
std::vector<AttributeChange> attributeChanges(const data::Dictionary& dictionary,
                                              const Service& service, const Deploy& deploy);

} // namespace spanfire::query
