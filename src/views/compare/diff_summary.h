#pragma once

#include "model/analysis/compare/diff.h"
#include "views/state/app_state.h"
#include "views/widgets/statement_list.h"

namespace spanfire::views {

/// The verdict, each increase and saving, what tells the sides apart, and the operations. A click
/// on one opens what it describes.
std::vector<Statement> summaryOf(AppState& state, const analysis::Diff& diff,
                                 const std::function<void()>& stateWork);

/// The attributes that changed, and those that did not.
std::vector<DetailsSection> changeSections(const std::vector<query::AttributeChange>& changes);

} // namespace spanfire::views
