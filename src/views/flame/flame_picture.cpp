#include "views/flame/flame_picture.h"

#include "model/base/units.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {

QString FlamePicture::textOf(const query::Cost& cost) const {
    return ofSpans ? qs(formatValue(static_cast<double>(cost.value), unit)) : costText(cost, unit);
}

QString FlamePicture::summaryOf(const layout::FlameMatches& matches) const {
    const std::string noun = ofSpans ? "operation" : "function";
    if (matches.functions == 0)
        return qs("No " + noun + " matches");
    return qs(fmt::format("{} {}: {}", countOf(static_cast<std::int64_t>(matches.functions), noun),
                          matches.functions == 1 ? "matches" : "match",
                          ofDiffBase ? formatShare(static_cast<double>(matches.cost.value),
                                                   static_cast<double>(whole))
                                     : formatShare(matches.share, 1)));
}

std::vector<std::string> FlamePicture::stackOf(layout::BoxIndex box) const {
    auto path = layout::callPath(*layout, data->frames(), box);
    if (isInverted)
        std::ranges::reverse(path);
    return path;
}

} // namespace spanfire::views
