#pragma once

#include <cstddef>

namespace spanfire {

inline constexpr std::size_t kDefaultMemoryBudget = std::size_t{1} << 30;

/// How much memory the process may hold. The cache of samples and `LargeBlocks` take their shares
/// from it. Any thread may call these.
std::size_t memoryBudget();
void setMemoryBudget(std::size_t bytes);

} // namespace spanfire
