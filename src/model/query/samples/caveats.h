#pragma once

#include "model/query/samples/samples.h"

#include <string>
#include <vector>

namespace spanfire::query {

/// A limitation of a figure that its reader must know about.
struct Caveat {
    std::string brief; ///< For a view's header: "leaves out 2 profiles".
    std::string text;  ///< One sentence or two, without the last full stop.
};

/// Caveats on the samples that this selection gave: what is estimated, left out or mixed.
Result<std::vector<Caveat>> caveatsOn(const Dataset& data, const Selection& selection,
                                      const SampleSet& samples, std::stop_token stop = {});

/// Caveats on spans' costs in the selection's type: profiles of a similar type that are not
/// counted.
Result<std::vector<Caveat>> caveatsOnSpanCosts(const Dataset& data, const Selection& selection,
                                               std::stop_token stop = {});

} // namespace spanfire::query
