#include "model/analysis/compare/basis.h"

#include "model/base/ids.h"

#include <fmt/format.h>

namespace spanfire::analysis {

std::string_view nameOf(Basis basis) {
    constexpr std::string_view kNames[] = {"request", "second", "total", "work", "share"};
    return kNames[raw(basis)];
}

std::optional<Basis> basisNamed(std::string_view name) {
    for (const auto basis : kAllBases)
        if (name == nameOf(basis))
            return basis;
    return std::nullopt;
}

std::vector<std::string> scalingArguments(const Scaling& scaling) {
    std::vector<std::string> words;
    if (scaling.basis)
        words = {"--per", std::string(nameOf(*scaling.basis))};
    if (scaling.base.units > 0)
        words.insert(words.end(), {"--base-count", fmt::to_string(scaling.base.units)});
    if (scaling.next.units > 0)
        words.insert(words.end(), {"--new-count", fmt::to_string(scaling.next.units)});
    return words;
}

} // namespace spanfire::analysis
