#pragma once

#include "model/query/entities/entities.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::query {

enum class Grouping { ByService, ByHost };

struct EntityRow {
    enum class Kind { Entity, Version, Scope, Folder };

    Kind kind = Kind::Entity;
    std::string label;
    int depth = 0;
    /// A position in `Entities::all`: the row's own entity, or the service of a version.
    std::optional<std::size_t> entity;
    /// Select the row's data within its parents. A folder has its parent's matchers.
    std::vector<Matcher> matchers;
    Signals sent;
    std::vector<std::size_t> activities; ///< Positions in `Entities::activities`; none for a scope.
};

/// Depth first. Every entity has at least one row; relations that form no tree are not shown.
std::vector<EntityRow> entityTree(const Entities& entities, const data::Dictionary& dictionary,
                                  Grouping grouping);

/// "traces, profiles (87% linked), logs"; empty if it sends nothing.
std::string describeSignals(const Signals& sent);

} // namespace spanfire::query
