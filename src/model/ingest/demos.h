#pragma once

#include <string_view>

namespace spanfire::ingest {

/// A recorded incident that is built into the window.
struct Demo {
    std::string_view name; ///< For `spanfire demo NAME`.
    std::string_view title;
    std::string_view about;
    std::string_view folder; ///< Below `resources`, in the source tree.
};

/// The first is the one that plain `spanfire demo` opens.
inline constexpr Demo kDemos[] = {
    {"deploy", "Slow deploy", "a deploy made checkout slow", "demo"},
    {"n-plus-one", "N+1 queries", "a new version runs a query for each row", "demos/n-plus-one"},
    {"lock", "Lock contention", "requests wait for a lock, and nothing was deployed", "demos/lock"},
    {"leak", "Memory leak", "the heap grows, and no request is slower yet", "demos/leak"},
    {"retries", "Retry storm", "a broker fails, and two services try again", "demos/retries"},
};

} // namespace spanfire::ingest
