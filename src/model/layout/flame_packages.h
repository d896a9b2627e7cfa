#pragma once

#include "model/layout/flame_layout.h"
#include "model/query/dataset.h"

namespace spanfire::layout {

/// The functions of a flame graph that have one colour.
struct FlamePackage {
    std::string name;  ///< As `packageOf` gives it.
    std::string label; ///< The name without its trailing separator, or a file without its folders.
    double area = 0;   ///< The widths of its boxes, added up over all rows.
};

/// What a legend names: the packages of the boxes that are wide enough to see, the one that covers
/// most of the graph first. A function that is coloured by its own name needs no entry.
std::vector<FlamePackage> flamePackages(const FlameLayout& layout, const query::Dataset& data);

} // namespace spanfire::layout
