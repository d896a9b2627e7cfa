#pragma once

#include "model/data/dictionary.h"
#include "model/data/profile.h"

namespace spanfire::formats::pprof {

/// Whether a hex id may lack its leading zeros. From most producers, a short id is a decimal one.
enum class HexIds { Whole, Unpadded };

/// Fills in the links and times that the samples' attributes spell, in any profiler's way. What a
/// row already has stays. Every column but `link` and `timeNs` must be complete.
void applySampleLabels(const data::Dictionary& dictionary, data::Profile& profile,
                       HexIds ids = HexIds::Whole);

} // namespace spanfire::formats::pprof
