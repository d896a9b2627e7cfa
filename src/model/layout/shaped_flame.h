#pragma once

#include "model/layout/flame_layout.h"
#include "model/layout/flame_shape.h"
#include "model/query/samples/samples.h"

namespace spanfire::layout {

/// The flame graph that the window, the call tree and the exports show. The samples must have been
/// selected with the shape's `foldRecursion` and `needsSamples`.
Result<FlameLayout> shapedFlame(const query::Dataset& data,
                                const std::shared_ptr<const query::SampleSet>& samples,
                                const FlameShape& shape, std::stop_token stop = {});

/// The labels of the costliest stack that ends in a call of the function, root first. Empty if no
/// sample is in it.
std::vector<std::string> heaviestPathTo(const query::CallTree& tree, const query::Frames& frames,
                                        query::FrameId function);

} // namespace spanfire::layout
