#pragma once

#include "model/query/entities/entity_mentions.h"
#include "model/query/entities/entity_peers.h"
#include "model/query/entities/entity_services.h"

#include <compare>
#include <string>
#include <vector>

namespace spanfire::query {

/// One value that a descriptive attribute has had.
struct HistoryEntry {
    std::string key;
    std::string value;
    TimeRange time; ///< Empty if the data has no date.
};

struct Relation {
    std::string relation;   ///< "part_of", "runs_on", "depends_on", or whatever an event says.
    std::size_t target = 0; ///< A position in `Entities::all`.

    auto operator<=>(const Relation&) const = default;
};

enum class EntityState {
    Active,
    Deleted, ///< By an event.
    Expired, ///< Its periodic events stopped well before the data ends.
};

/// "active", "deleted", "expired".
std::string_view nameOf(EntityState state);

struct Entity {
    std::string type;
    std::string name;
    Properties id;
    Properties description;            ///< The latest value of each key.
    std::vector<HistoryEntry> history; ///< By key, then by time.
    std::vector<Relation> related;
    /// Select the entity's data; for a silent service, the calls to it.
    std::vector<Matcher> matchers;
    Signals sent;
    TimeRange time;
    EntityState state = EntityState::Active;
    std::string deleteReason;
    std::vector<std::size_t> activities; ///< Positions in `Entities::activities`.
    std::vector<Caller> callers;         ///< Of a silent service only.

    /// Others call it, and it sends nothing.
    bool silent() const { return !callers.empty(); }
};

struct Entities {
    std::vector<Entity> all; ///< Sorted by type and name.
    std::vector<Activity> activities;
    std::vector<Service> services;

    /// Null unless the entity is a service that sends telemetry.
    const Service* serviceOf(const Entity& entity) const;
};

/// Everything that resources, entity events and client spans tell of.
Entities entities(const Dataset& data);

} // namespace spanfire::query
