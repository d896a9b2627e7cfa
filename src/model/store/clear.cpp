#include "model/store/clear.h"

#include "model/store/writer.h"

namespace spanfire::store {

Result<void> clearReceived(Workspace& workspace) {
    return workspace.transact(Purpose::Rewrite, [](Database& database) {
        return Writer::open(database).and_then(
            [](const auto& writer) { return writer->dropAllReceived(); });
    });
}

} // namespace spanfire::store
