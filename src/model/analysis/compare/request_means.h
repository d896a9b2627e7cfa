#pragma once

#include "model/analysis/significance.h"
#include "model/base/result.h"

#include <array>
#include <functional>
#include <stop_token>
#include <vector>

/// Compares means per request, for many figures at once.
namespace spanfire::analysis {

inline constexpr std::size_t kBase = 0;
inline constexpr std::size_t kNext = 1;
inline constexpr std::array<std::size_t, 2> kBothSides{kBase, kNext};

template <class T>
using PerSide = std::array<T, 2>;

/// The kind of work that belongs to no known request. It adds to sums, but not to counts.
inline constexpr std::uint32_t kNoRequest = 0xFFFFFFFF;

/// The requests of both sides. Each kind of request is compared with itself and weighed as on the
/// new side. Otherwise a shift in traffic would look like a change in the code, and the differences
/// between kinds would drown the changes within one.
class Mix {
public:
    struct Stratum {
        PerSide<std::vector<std::uint32_t>> members;
        PerSide<double> count{};
        double weight = 0; ///< Zero if a side has too few of its requests to compare.
    };

    /// The kind of each request, such as the id of its operation's name.
    explicit Mix(const PerSide<std::vector<std::uint32_t>>& kinds);

    const std::vector<Stratum>& strata() const { return strata_; }
    /// The sides serve their kinds in clearly different proportions.
    bool reweighed() const { return reweighed_; }
    std::size_t count(std::size_t side) const { return counts_[side]; }
    bool enough() const { return counts_[kBase] >= kMinRequests && counts_[kNext] >= kMinRequests; }
    /// What the request's values are multiplied by, so that their sum is the comparable mean.
    double weight(std::size_t side, std::uint32_t request) const { return weights_[side][request]; }

private:
    std::vector<Stratum> strata_;
    bool reweighed_ = false;
    PerSide<std::size_t> counts_{};
    PerSide<std::vector<double>> weights_;
};

/// Sums by key, made for the case that only a few keys are touched before the next clearing.
class Tally {
public:
    explicit Tally(std::size_t keys) : values_(keys), touched_(keys) {}

    void add(std::uint32_t key, double value) {
        if (touched_[key] == 0) {
            touched_[key] = 1;
            keys_.push_back(key);
        }
        values_[key] += value;
    }

    /// Calls `take(key, sum)` for each touched key, and clears it.
    template <class Take>
    void drain(const Take& take) {
        for (const auto key : keys_) {
            take(key, values_[key]);
            values_[key] = 0;
            touched_[key] = 0;
        }
        keys_.clear();
    }

private:
    std::vector<double> values_;
    std::vector<std::uint32_t> touched_;
    std::vector<std::uint32_t> keys_;
};

/// Adds one request's figures to the tally; those that it leaves out are zero.
using Measure = std::function<void(std::size_t side, std::uint32_t request, Tally& tally)>;

/// A change for each key, at the family-wise level `alpha`. Time is linear in the number of figures
/// that requests have.
Result<std::vector<Change>> compareMeans(const Mix& mix, std::size_t keys, const Measure& measure,
                                         double alpha, std::stop_token stop = {});

} // namespace spanfire::analysis
