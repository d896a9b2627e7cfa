#pragma once

#include "model/query/dataset.h"

#include <cstdint>
#include <vector>

namespace spanfire::query {

/// By frame, the lowest line that any stack has in the function's own file; zero if there is none.
/// Many profilers do not state where a function starts, and this is the nearest to that.
std::vector<std::int64_t> firstLines(const Dataset& data);

} // namespace spanfire::query
