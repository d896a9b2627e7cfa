#pragma once

#include "model/data/batch.h"

namespace spanfire::exports {

/// Adds this to every time that is a date.
void shiftTimes(data::Batch& batch, std::int64_t byNs);

} // namespace spanfire::exports
