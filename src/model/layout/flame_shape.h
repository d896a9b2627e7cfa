#pragma once

#include <string>

namespace spanfire::layout {

/// How a flame graph arranges the selected samples. It filters none.
struct FlameShape {
    bool inverted = false;
    bool foldRecursion = false;
    std::string firstRowKey; ///< Its values come between the root and the stacks; empty for none.

    /// Whether the samples must have been kept one by one.
    bool needsSamples() const { return !firstRowKey.empty(); }
    bool operator==(const FlameShape&) const = default;
};

} // namespace spanfire::layout
