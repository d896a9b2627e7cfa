#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <string_view>

namespace spanfire::formats::pprof {

/// States what Go's heap, mutex and block profiles leave out, for a caller that knows where one
/// came from. Allocations and waits become differences if they are `differenced` or cover a
/// duration, and else count from the process's start. The mutex and block profiles have the same
/// two types, which are renamed where `profileName` is "mutex" or "block".
void describeGoCounters(data::Profile& profile, std::string_view profileName, bool differenced,
                        data::DictionaryBuilder& builder);

} // namespace spanfire::formats::pprof
