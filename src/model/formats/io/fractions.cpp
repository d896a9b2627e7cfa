#include "model/formats/io/fractions.h"

#include "model/formats/io/refusal.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace spanfire::formats {

std::int64_t Fractions::split(std::size_t row, double value) {
    const auto whole = checkedRound(std::trunc(value));
    if (value != std::trunc(value))
        parts_.push_back({row, value - std::trunc(value)});
    return whole;
}

double Fractions::roundInto(data::Profile& profile, std::size_t column) {
    auto& samples = profile.samples;
    const auto stackOf = [&](const Part& part) { return samples.stack[part.row]; };
    std::ranges::stable_sort(parts_, {}, stackOf);
    // What is left over from one row is carried to the next.
    double carried = 0;
    double carriedIntoStack = 0;
    double error = 0;
    for (std::size_t at = 0; at < parts_.size(); ++at) {
        carried += parts_[at].fraction;
        const auto whole = std::round(carried);
        samples.values[column][parts_[at].row] += static_cast<std::int64_t>(whole);
        carried -= whole;
        if (at + 1 == parts_.size() || stackOf(parts_[at + 1]) != stackOf(parts_[at]))
            error += std::abs(carried - std::exchange(carriedIntoStack, carried));
    }
    return error;
}

std::string Fractions::roundAndKeep(data::Profile& profile, data::DictionaryBuilder& builder) {
    constexpr std::int64_t kScale = 1'000'000;
    constexpr double kTolerableShare = 0.001;
    auto exact = profile.samples.values[0];
    const double error = roundInto(profile, 0);
    double total = 0;
    for (const auto value : profile.samples.values[0])
        total += std::abs(static_cast<double>(value));
    std::string warning(kWarning);
    if (total * kScale >= 0x1p61) // Beside such values, fractions do not matter.
        return warning;
    for (auto& value : exact)
        value *= kScale;
    for (const auto& [row, fraction] : parts_)
        exact[row] += std::llround(fraction * kScale);
    profile.samples.values.push_back(std::move(exact));
    profile.types.push_back({builder.intern("weight"), builder.intern("millionths")});
    if (error <= kTolerableShare * total)
        profile.defaultType = profile.types[0].type;
    return warning + "; the type weight has them in millionths";
}

} // namespace spanfire::formats
