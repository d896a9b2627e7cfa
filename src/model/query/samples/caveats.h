#pragma once

#include "model/query/samples/samples.h"

#include <string>
#include <vector>

namespace spanfire::query {

/// What a reader must know so as not to take a figure for more than it is.
struct Caveat {
    std::string brief; ///< For a view's header: "leaves out 2 profiles".
    std::string text;  ///< One sentence or two, without the last full stop.
};

/// Of the samples that this selection gave: what is estimated, left out or mixed.
Result<std::vector<Caveat>> caveatsOn(const Dataset& data, const Selection& selection,
                                      const SampleSet& samples, std::stop_token stop = {});

/// Of what spans cost in the selection's type: the profiles of a like type that are not counted.
Result<std::vector<Caveat>> caveatsOnSpanCosts(const Dataset& data, const Selection& selection,
                                               std::stop_token stop = {});

} // namespace spanfire::query
