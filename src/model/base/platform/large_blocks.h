#pragma once

#include <cstddef>

/// Memory for large arrays, within `memoryBudget`.
///
/// A question about all of a workspace needs arrays with an entry for each span or sample. As long
/// as they fit a share of the budget they are ordinary memory. Further ones are spilled: each is a
/// mapping of a temporary file that has no name. When the process nears its budget, a thread gives
/// the pages of those back to the system, which writes them out if it needs the room and returns
/// them when they are touched. So no query has a second way of working for large data.
namespace spanfire::platform {

inline constexpr std::size_t kLargeBlockBytes = std::size_t{4} << 20;

/// Null if the system has neither the memory nor the disk.
void* allocateLargeBlock(std::size_t bytes) noexcept;
/// False, after doing nothing, for any other pointer.
bool freeLargeBlock(void* block) noexcept;

/// Of the blocks that exist now.
std::size_t spilledBytes();

} // namespace spanfire::platform
