#pragma once

#include "model/exports/exports.h"
#include "model/layout/flame_pruning.h"
#include "model/layout/palette.h"

namespace spanfire::exports {

/// What the SVG and HTML exports draw. Its size is bounded, whatever the profile's.
struct FlameBoxes {
    /// Whose frames the boxes have: the request's, or else `spanProfile`.
    const query::Dataset* data = nullptr;
    /// Set for data with spans and no profiles. Its boxes count no samples.
    std::shared_ptr<const query::Dataset> spanProfile;
    std::string caption;
    std::string unit;
    std::int64_t whole = 0; ///< The denominator of percentages.
    std::vector<layout::PrunedBox> boxes;
    std::vector<std::string> dropped; ///< As in `Document`.
    layout::Palette palette;
};

Result<FlameBoxes> flameBoxes(const Request& request, double leastWidth, std::size_t mostBoxes);

/// The function's label, cut short if it is very long, or "[12 narrow frames]".
std::string nameOfBox(const query::Dataset& data, const layout::PrunedBox& box);

} // namespace spanfire::exports
