#pragma once

#include "model/query/samples/samples.h"

#include <span>

namespace spanfire::query {

/// `selectSamples` over these sorted runs, in place of those that the selection picks.
Result<SampleSet> selectSamplesOf(const Dataset& data, const Selection& selection,
                                  std::span<const Run> runs, const SampleOptions& options,
                                  std::stop_token stop);

/// The selected rows with no tree, those whose value is zero included: what an export copies.
Result<SampleSet> selectRows(const Dataset& data, const Selection& selection, std::stop_token stop);

} // namespace spanfire::query
