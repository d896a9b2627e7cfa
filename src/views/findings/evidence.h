#pragma once

#include "model/analysis/explain/findings.h"
#include "views/state/view_dock.h"

namespace spanfire::views {

/// What the window shows after a click on a finding.
struct Evidence {
    query::Selection selection;
    std::optional<analysis::Sides> sides;
    std::vector<ViewId> views; ///< To raise.
};

Evidence evidenceOf(const analysis::Finding& finding);

} // namespace spanfire::views
