#pragma once

#include "model/query/entities/entity_tree.h"
#include "views/state/app_state.h"

namespace spanfire::views {

/// What Details shows for a row of the entity tree.
DetailsPage entityPage(AppState& state, const data::Dictionary& dictionary,
                       const query::Entities& entities, const query::EntityRow& row);

} // namespace spanfire::views
