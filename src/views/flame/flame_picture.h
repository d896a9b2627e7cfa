#pragma once

#include "model/layout/flame_search.h"
#include "views/state/app_state.h"

#include <QColor>

#include <functional>
#include <memory>

namespace spanfire::views {

/// A flame graph to show. Its frames are those of `data`.
struct FlamePicture {
    DatasetPtr data;
    std::shared_ptr<const layout::FlameLayout> layout; ///< Null for none.
    std::string unit;
    std::int64_t whole = 0;  ///< The denominator of percentages.
    bool ofDiffBase = false; ///< `whole` is the base of a saved diff.
    bool ofSpans = false;    ///< Its frames are spans, and its values their self time.
    /// Each of these three replaces the usual one if it is set. They are called while painting.
    std::function<QColor(query::Node)> fill;
    std::function<QString(query::Node)> figure;  ///< After the name, where there is room.
    std::function<QString(query::Node)> tooltip; ///< Plain text, under the name.
    bool pathsAreCalls = true; ///< False if a box's path is not a call path from the root.
    bool showsRoot = true;
    bool isInverted = false; ///< A box's path runs from a leaf to its callers.

    /// "290 ms, 29 samples"
    QString textOf(const query::Cost& cost) const;
    /// With negative values, percentages make sense only of the base of a saved diff.
    bool hasShares() const { return ofDiffBase || !layout->hasNegatives; }
    /// "12 functions match: 34.5%"
    QString summaryOf(const layout::FlameMatches& matches) const;
    /// The functions from the root to the box; if it is inverted, from the box to the root.
    std::vector<std::string> stackOf(layout::BoxIndex box) const;
};

} // namespace spanfire::views
