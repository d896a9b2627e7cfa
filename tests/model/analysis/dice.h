#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace spanfire::test {

/// Random numbers that are the same with every standard library, unlike <random>'s distributions.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(seed * 0xD1342543DE82EF95) {}

    /// SplitMix64.
    std::uint64_t bits() {
        auto mixed = state_ += 0x9E3779B97F4A7C15;
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
        return mixed ^ mixed >> 31;
    }
    std::uint32_t below(std::uint64_t limit) { return static_cast<std::uint32_t>(bits() % limit); }
    double uniform() { return (static_cast<double>(bits() >> 11) + 0.5) * 0x1p-53; }
    bool chance(double share) { return uniform() < share; }

    /// Log-normal, with mean 1 and this standard deviation.
    double factor(double deviation) {
        const double variance = std::log1p(deviation * deviation);
        const double radius = std::sqrt(-2 * std::log(uniform()));
        const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
        return std::exp(std::sqrt(variance) * normal - variance / 2);
    }

    /// For means up to a few hundred.
    int poisson(double mean) {
        const double drawn = uniform();
        int count = 0;
        double term = std::exp(-mean);
        double sum = term;
        while (sum < drawn && term > 0) {
            term *= mean / ++count;
            sum += term;
        }
        return count;
    }

private:
    std::uint64_t state_;
};

} // namespace spanfire::test
