#include "model/data/span.h"

#include <iterator>

namespace spanfire::data {

std::string_view nameOf(SpanKind kind) {
    constexpr std::string_view kNames[] = {"unspecified", "internal", "server",
                                           "client",      "producer", "consumer"};
    return kNames[raw(kind) < std::size(kNames) ? raw(kind) : 0];
}

std::string_view nameOf(StatusCode status) {
    constexpr std::string_view kNames[] = {"unset", "ok", "error"};
    return kNames[raw(status) < std::size(kNames) ? raw(status) : 0];
}

} // namespace spanfire::data
