#pragma once

#include "model/analysis/compare/side_data.h"
#include "model/analysis/compare/sides.h"

/// Reads two sides in one measure, whatever types and sampling rates they were recorded in.
namespace spanfire::analysis {

struct ComparableSides {
    PerSide<SideData> sides;
    query::TypeEntry type; ///< What the costs of both are in. Its `columns` are left empty.
    /// False if they count samples, and only one of them says how often it took one.
    bool sameUnit = true;
    std::vector<std::string> notes; ///< On how the type was chosen.
};

/// Where the selections name no type and a side lacks the default one, this takes one that both
/// have. Counts of samples taken at different rates become time. Fails with `Errc::NotFound` if a
/// side selects nothing, or if the sides share neither a type nor spans.
Result<ComparableSides> readSides(const query::Dataset& data, const Sides& sides,
                                  std::string_view within, std::stop_token stop);

} // namespace spanfire::analysis
