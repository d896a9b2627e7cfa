#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spanfire::data {

/// An event on one kind of core of a hybrid CPU, such as "cpu_atom/cycles/uP".
struct CoreEvent {
    std::string_view cores; ///< "cpu_atom"
    std::string quantity;   ///< "cycles:u": what is counted, and in which modes.
};

std::optional<CoreEvent> parseCoreEvent(std::string_view event);

} // namespace spanfire::data
