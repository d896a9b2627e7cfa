#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <vector>

namespace spanfire::formats::pyroscope {

/// Moves what a JVM spends on compiling and on loading classes, unless it is part of a span, from
/// the CPU profiles to profiles of the type `warmup`. In a JVM's first minutes, that is often more
/// than all of the program's own work.
void setWarmupApart(std::vector<data::Profile>& profiles, data::DictionaryBuilder& builder);

} // namespace spanfire::formats::pyroscope
