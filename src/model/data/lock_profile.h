#pragma once

#include "model/data/dictionary.h"
#include "model/data/profile.h"

#include <string_view>

namespace spanfire::data {

/// Go's mutex and block profiles both have the types `contentions` and `delay`. A mutex profile
/// records a wait where the lock is released, and a block profile where the goroutine waited.
enum class LockProfile : std::uint8_t {
    None,      ///< Not Go's, or empty.
    Undecided, ///< Its stacks show both kinds, or neither.
    Mutex,
    Block,
};

bool isLockType(std::string_view name);

LockProfile lockProfileOf(const Dictionary& dictionary, const Profile& profile);

/// Pyroscope's name for a lock type of a mutex or block profile: "mutex_duration" for its `delay`.
std::string_view ownTypeName(LockProfile profile, std::string_view lockType);

} // namespace spanfire::data
