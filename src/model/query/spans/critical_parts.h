#pragma once

#include "model/base/time.h"

#include <span>

namespace spanfire::query {

/// Cuts the times of a span's children down to the parts in which it waited for each: its critical
/// path. Walking back from the window's end, it waits for the child that ends last among those that
/// have started. The results do not overlap, and are empty for children that it never waited for.
void keepCriticalParts(TimeRange window, std::span<TimeRange> children);

} // namespace spanfire::query
