#pragma once

#include "model/store/workspace.h"

#include <functional>
#include <optional>
#include <string>

namespace spanfire::store {

/// An OTLP Profiles message as it arrived.
struct Original {
    data::Source source; ///< With the revision that it was last read as.
    std::string bytes;
    data::Dictionary dictionary; ///< Holds `givenResource`.
    data::ResourceId givenResource{};
};

/// Yields the profiles that take the place of the original's, or nothing to leave them alone.
using Redecode = std::function<Result<std::optional<Entry>>(const Original&)>;

struct Replayed {
    std::int64_t originals = 0; ///< Messages that were decoded.
    /// These three count profiles. One that reads differently now is removed, and added.
    std::int64_t unchanged = 0;
    std::int64_t added = 0;
    std::int64_t removed = 0;
    std::int64_t withoutOriginal = 0; ///< OTLP profiles whose message was not kept.
};

/// Decodes the originals again, one at a time and in one commit. A profile stays as long as any
/// source still yields it, and nothing but profiles and their sources is touched.
Result<Replayed> replayOriginals(Workspace& workspace, const Redecode& redecode);

} // namespace spanfire::store
