#pragma once

#include "model/store/workspace.h"

namespace spanfire::store {

/// Deletes all that was received, in one commit. What was imported stays, also if it was received
/// as well.
Result<void> clearReceived(Workspace& workspace);

} // namespace spanfire::store
