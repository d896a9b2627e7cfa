#pragma once

#include "model/base/result.h"

namespace spanfire::store {

class Database;

/// Brings a workspace of an earlier format to the current one. It is one transaction, so a process
/// that is killed meanwhile leaves the earlier format whole.
Result<void> migrate(Database& database);

} // namespace spanfire::store
