#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::formats {

/// The fractions in one column of a profile, whose values are whole numbers. Rounding each row by
/// itself would turn fifty rows of 0.4 into nothing.
class Fractions {
public:
    /// Keeps the fraction for later, and returns the whole part, which the row is to hold.
    std::int64_t split(std::size_t row, double value);
    bool empty() const { return parts_.empty(); }

    /// Adds the fractions to the column, so that the total and each stack's sum are within 1 of
    /// their exact values. Returns the rounding error, summed over the stacks.
    double roundInto(data::Profile& profile, std::size_t column);
    /// For a profile of one type: rounds, and keeps the unrounded values as the type `weight`, in
    /// millionths. That is the default where rounding changes the picture. Returns the warning.
    std::string roundAndKeep(data::Profile& profile, data::DictionaryBuilder& builder);

    static constexpr std::string_view kWarning =
        "values with fractions were added up by stack and rounded to whole numbers";

private:
    struct Part {
        std::size_t row;
        double fraction;
    };

    std::vector<Part> parts_;
};

} // namespace spanfire::formats
