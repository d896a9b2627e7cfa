#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

namespace spanfire::analysis {

/// The family-wise error rate: the chance that a comparison of equal sides reports any change.
inline constexpr double kFamilyAlpha = 0.01;
/// How a diff divides `kFamilyAlpha` among its kinds of figure.
inline constexpr double kFunctionsShare = 0.7;
inline constexpr double kTimesShare = 0.15;
inline constexpr double kOperationCostsShare = 0.1;
inline constexpr double kUnlinkedShare = 0.05;

/// A change smaller than this share of the base's total is never a cause or a finding.
inline constexpr double kFloor = 0.02;
/// With fewer requests on a side, their variance is not known well enough to test anything.
inline constexpr std::size_t kMinRequests = 10;

/// One figure on both sides.
struct Change {
    double base = 0;
    double next = 0;
    /// `next - base`; over several kinds of request, at the new side's mix of them.
    double change = 0;
    double error = 0; ///< The standard error of `change`.
    /// Half the width of its confidence interval, which holds for all figures of a comparison at
    /// once.
    double margin = 0;
    bool tested = false;

    bool significant() const { return tested && (change > margin || change < -margin); }
    bool increased() const { return significant() && change > 0; }
    bool decreased() const { return significant() && change < 0; }
    /// The 99% bounds on the change's size, without correction for multiple tests.
    double atLeast() const;
    double atMost() const;
    /// Significant, and at `floor` or within noise just below it. Holding the estimate strictly
    /// against the floor would miss half of the changes that are exactly that large.
    bool matters(double floor) const;
};

/// A family-wise level shared out over a number of tests (Bonferroni).
class Level {
public:
    Level(double alpha, std::size_t tests);

    /// How many standard errors a change must span: a two-sided quantile of Student's t.
    double critical(double degreesOfFreedom) const;

private:
    double alphaPerTest_;
    mutable std::map<std::int64_t, double> known_; ///< A quantile is slow to compute.
};

/// The level for each of many figures. Half of it goes to the few that hold 1% of the largest or
/// more, so that thousands of tiny functions do not blunt the tests of those that could matter.
/// That is sound because a size, summed over both sides, says nothing about their difference.
class Levels {
public:
    /// Figures of size zero are not tests.
    Levels(double alpha, std::span<const double> sizes);

    const Level& of(double size) const { return size >= largeFrom_ ? large_ : small_; }

private:
    double largeFrom_ = 0;
    Level large_{1, 1};
    Level small_{1, 1};
};

/// How many of a group have some trait.
struct Proportion {
    std::int64_t hits = 0;
    std::int64_t of = 0;

    double share() const {
        return of == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(of);
    }
};

/// The natural logarithm of the two-sided p-value of Fisher's exact test, by doubling the smaller
/// tail. Strong evidence would underflow a plain p-value, and could not be ranked.
double logFisher(Proportion a, Proportion b);

} // namespace spanfire::analysis
