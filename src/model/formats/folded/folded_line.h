#pragma once

#include "model/base/text.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace spanfire::formats::folded {

struct FoldedLine {
    std::string_view stack;
    std::string_view count;
};

/// The count is the last word; any spaces before it belong to names.
inline FoldedLine splitCount(std::string_view line) {
    const auto blank = line.find_last_of(" \t");
    if (blank == line.npos)
        return {.stack = line};
    return {trim(line.substr(0, blank)), line.substr(blank + 1)};
}

/// Removes the outermost frame from a stack.
inline std::string_view takeFrame(std::string_view& stack) {
    const auto name = stack.substr(0, stack.find(';'));
    stack.remove_prefix(std::min(name.size() + 1, stack.size()));
    return name;
}

inline bool isNumber(std::string_view text) {
    return std::isfinite(parseDouble(text).value_or(NAN));
}

/// Whether a file's lines end in two counts, as those of FlameGraph's difffolded.pl do.
bool isDifferential(std::string_view head);

} // namespace spanfire::formats::folded
