#pragma once

#include "model/analysis/compare/request_means.h"
#include "model/query/samples/call_tree.h"

#include <string>
#include <vector>

namespace spanfire::analysis {

/// A name without the parts that differ from build to build or from run to run: its line, its
/// lambda's number, an address. "./app.js:price:3" gives "./app.js:price".
std::string stableName(std::string_view name);

/// For each side and frame id, the frame under which a diff counts it. Frames that are one function
/// under several names become one of them, from the new side where it has one.
PerSide<std::vector<query::FrameId>> matchFrames(const query::Frames& frames,
                                                 const PerSide<const query::CallTree*>& sides);

} // namespace spanfire::analysis
