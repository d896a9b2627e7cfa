#pragma once

#include "model/query/samples/samples.h"

namespace spanfire::layout {

/// The samples one after another as they were taken, for `FlameOrder::AsBuilt`: only neighbours
/// merge. Each process, and within it each thread that the samples name, comes whole. The set must
/// have kept its samples. `Errc::Unsupported` if none has a time of its own.
Result<query::CallTree> timeOrderTree(const query::Dataset& data, const query::SampleSet& set,
                                      std::stop_token stop = {});

} // namespace spanfire::layout
