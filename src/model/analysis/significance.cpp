#include "model/analysis/significance.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

constexpr double kLoneCritical = 2.576;

/// `std::lgamma` writes a global, and queries run on several threads.
double logChoose(double n, double k) {
    using boost::math::lgamma;
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

} // namespace

double Change::atLeast() const {
    return std::max(0.0, std::abs(change) - kLoneCritical * error);
}

double Change::atMost() const {
    return std::abs(change) + kLoneCritical * error;
}

bool Change::matters(double floor) const {
    return significant() && atMost() >= floor && std::abs(change) >= 0.7 * floor;
}

Level::Level(double alpha, std::size_t tests)
    : alphaPerTest_(alpha / static_cast<double>(std::max<std::size_t>(tests, 1))) {}

double Level::critical(double degreesOfFreedom) const {
    // Rounded down to five significant bits, which errs on the safe side.
    auto rounded =
        static_cast<std::int64_t>(degreesOfFreedom >= 1 ? std::min(degreesOfFreedom, 1e6) : 1);
    int shift = 0;
    while (rounded >> shift >= 32)
        ++shift;
    rounded = rounded >> shift << shift;
    const auto [known, isNew] = known_.try_emplace(rounded);
    if (isNew)
        known->second = quantile(
            complement(boost::math::students_t(static_cast<double>(rounded)), alphaPerTest_ / 2));
    return known->second;
}

Levels::Levels(double alpha, std::span<const double> sizes) {
    for (const double size : sizes)
        largeFrom_ = std::max(largeFrom_, size / 100);
    const auto tests = std::ranges::count_if(sizes, [](double size) { return size > 0; });
    const auto small =
        std::ranges::count_if(sizes, [&](double size) { return size > 0 && size < largeFrom_; });
    large_ = Level(small > 0 ? alpha / 2 : alpha, tests - small);
    small_ = Level(alpha / 2, small);
}

double logFisher(Proportion a, Proportion b) {
    if (a.of == 0 || b.of == 0)
        return 0;
    if (a.share() < b.share())
        std::swap(a, b);
    const auto all = static_cast<double>(a.of + b.of);
    const auto hits = static_cast<double>(a.hits + b.hits);
    const auto drawn = static_cast<double>(a.of);
    auto seen = static_cast<double>(a.hits);
    const double first =
        logChoose(hits, seen) + logChoose(all - hits, drawn - seen) - logChoose(all, drawn);
    // The tail falls off at least geometrically; its terms are relative to the first.
    double tail = 1;
    double term = 1;
    while (seen < std::min(hits, drawn) && term > 1e-9 * tail) {
        term *= (hits - seen) * (drawn - seen) / ((seen + 1) * (all - hits - drawn + seen + 1));
        tail += term;
        ++seen;
    }
    return std::min(0.0, first + std::log(2 * tail));
}

} // namespace spanfire::analysis
