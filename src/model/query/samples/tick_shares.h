#pragma once

#include "model/data/fingerprints.h"
#include "model/data/line_ticks.h"
#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"

#include <map>
#include <optional>
#include <vector>

namespace spanfire::query {

/// Divides a stack's cost among the lines of its leaf, in proportion to `data::LineTicks`.
class TickShares {
public:
    struct Share {
        std::int64_t line = 0;
        Cost cost;
    };

    explicit TickShares(const Dataset& data) : data_(data) {}

    bool has(std::uint32_t profile) const;
    /// The shares add up to the cost exactly. There are none for a stack without ticks.
    std::vector<Share> divide(std::uint32_t profile, data::StackId stack, const Cost& cost);

private:
    const Dataset& data_;
    std::optional<data::Fingerprints> fingerprints_;
    std::map<std::uint32_t, std::vector<data::LineTicks>> byProfile_; ///< Each sorted by stack.
};

} // namespace spanfire::query
