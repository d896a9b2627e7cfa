#pragma once

#include "model/query/entities/traffic.h"
#include "views/state/app_state.h"

namespace spanfire::views {

/// Rows for the rate, the errors and the latency; none if nothing was counted.
DetailsSection trafficSection(const QString& title, const query::Traffic& traffic);

/// What Details shows for a row of the entity tree.
DetailsPage entityPage(AppState& state, const data::Dictionary& dictionary,
                       const query::Entities& entities, const query::EntityRow& row,
                       const query::Traffic& traffic);

} // namespace spanfire::views
