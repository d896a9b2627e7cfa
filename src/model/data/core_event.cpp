#include "model/data/core_event.h"

namespace spanfire::data {

std::optional<CoreEvent> parseCoreEvent(std::string_view event) {
    const auto open = event.find('/');
    const auto close = event.rfind('/');
    const auto cores = event.substr(0, open);
    if (open == close ||
        !(cores.starts_with("cpu_") || cores.starts_with("armv") || cores.starts_with("apple_")))
        return std::nullopt;
    // Modifiers come after the terms, or in some releases inside them: "cpu_core/cycles:P/".
    auto terms = event.substr(open + 1, close - open - 1);
    const auto colon = std::min(terms.find(':'), terms.size());
    const auto modifiers = std::string(terms.substr(colon)).append(event.substr(close + 1));
    terms = terms.substr(0, colon);
    // After a name, terms such as "period=1000" only say how to sample.
    if (const auto first = terms.substr(0, terms.find(',')); first.find('=') == first.npos)
        terms = first;
    // The other modifiers, such as precision, do not change what is counted.
    std::string modes;
    for (const char mode : std::string_view("ukhGH"))
        if (modifiers.find(mode) != modifiers.npos)
            modes += mode;
    return CoreEvent{cores, std::string(terms) + (modes.empty() ? "" : ":" + modes)};
}

} // namespace spanfire::data
