#pragma once

#include <cstddef>
#include <functional>

namespace spanfire {

/// Calls `work` for 0 to count - 1, in any order, on the caller's thread and on idle cores.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

} // namespace spanfire
