#pragma once

#include "model/store/entry.h"
#include "model/store/sqlite.h"

#include <cstdint>

/// The rows that say where a profile came from. An id of zero is no row.
namespace spanfire::store {

/// Adds the source if it is new.
std::int64_t sourceIdOf(Database& database, const data::Source& source);

/// Whether the source gave data before the workspace was last migrated.
bool isFromEarlierFormat(Database& database, std::int64_t source);

std::int64_t profileWithKey(Database& database, Key key);

/// A delivery is a row of `profile_source`: this source brought this profile.
std::int64_t deliveryOf(Database& database, std::int64_t profile, std::int64_t source);
void addDelivery(Database& database, std::int64_t profile, std::int64_t source,
                 std::int64_t original);

} // namespace spanfire::store
