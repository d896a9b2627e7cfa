#include "model/analysis/compare/request_means.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace spanfire::analysis {
namespace {

using Stratum = Mix::Stratum;

bool comparable(const Stratum& stratum) {
    return std::ranges::min(stratum.count) >= kMinRequests;
}

void absorb(Stratum& into, const Stratum& part) {
    for (const auto side : kBothSides) {
        into.count[side] += part.count[side];
        std::ranges::copy(part.members[side], std::back_inserter(into.members[side]));
    }
}

/// The kinds that both sides have enough of, and then all others as one.
std::vector<Stratum> stratify(const PerSide<std::vector<std::uint32_t>>& kinds) {
    std::map<std::uint32_t, Stratum> byKind;
    for (const auto side : kBothSides)
        for (std::uint32_t request = 0; request < kinds[side].size(); ++request) {
            auto& stratum = byKind[kinds[side][request]];
            stratum.members[side].push_back(request);
            stratum.count[side] += kinds[side][request] == kNoRequest ? 0 : 1;
        }
    std::vector<Stratum> strata;
    Stratum others;
    for (auto& [kind, stratum] : byKind) {
        if (comparable(stratum))
            strata.push_back(std::move(stratum));
        else
            absorb(others, stratum);
    }
    strata.push_back(std::move(others));
    return strata;
}

/// Sides that share little, such as two operations, are meant to be compared as they are.
bool shareMostKinds(const std::vector<Stratum>& strata, const Stratum& all) {
    return std::ranges::all_of(kBothSides, [&](std::size_t side) {
        double shared = 0;
        for (const auto& stratum : strata)
            shared += comparable(stratum) ? stratum.count[side] : 0;
        return shared > 0 && 2 * shared >= all.count[side];
    });
}

bool proportionsDiffer(const std::vector<Stratum>& strata, const Stratum& all) {
    return std::ranges::any_of(strata, [&](const Stratum& stratum) {
        const auto part = [&](std::size_t side) {
            return Proportion{std::llround(stratum.count[side]), std::llround(all.count[side])};
        };
        return logFisher(part(kBase), part(kNext)) <
               std::log(kFamilyAlpha / static_cast<double>(strata.size()));
    });
}

struct Moments {
    double sum = 0;
    double squares = 0;
};

/// One figure, summed over the strata.
struct Estimate {
    PerSide<double> sum{};
    double change = 0;
    double ownVariance = 0;    ///< Welch's: each side with its own spread.
    double pooledVariance = 0; ///< Student's: both with the spread of all.
    double freedomTerms = 0;   ///< The denominator of the Welch-Satterthwaite equation.

    void add(const Stratum& stratum, const PerSide<Moments>& moments) {
        double scatter = 0;
        for (const auto side : kBothSides) {
            const auto& [total, squares] = moments[side];
            const double n = stratum.count[side];
            sum[side] += total;
            if (stratum.weight == 0 || n == 0)
                continue;
            change += (side == kNext ? 1 : -1) * stratum.weight * total / n;
            if (n < 2)
                continue;
            const double ownScatter = std::max(0.0, squares - total * total / n);
            const double term = stratum.weight * stratum.weight * ownScatter / (n - 1) / n;
            scatter += ownScatter;
            ownVariance += term;
            freedomTerms += term * term / (n - 1);
        }
        const auto [a, b] = stratum.count;
        if (scatter > 0 && a > 0 && b > 0)
            pooledVariance +=
                stratum.weight * stratum.weight * scatter / (a + b - 2) * (1 / a + 1 / b);
    }
};

/// The cost of a function that few requests call is far from normally distributed. With sides of
/// unequal size, Welch's test then errs in one direction and Student's in the other, so a change
/// must pass both.
Change conclude(const Estimate& estimate, const Mix& mix, const Level& level) {
    const auto mean = [&](std::size_t side) {
        return estimate.sum[side] / static_cast<double>(std::max<std::size_t>(mix.count(side), 1));
    };
    Change result{.base = mean(kBase),
                  .next = mean(kNext),
                  .change = estimate.change,
                  .tested = mix.enough()};
    // A difference this small is only floating-point rounding.
    if (std::abs(result.change) <= 1e-9 * std::abs(result.base))
        result.change = 0;
    if (!result.tested || estimate.ownVariance == 0)
        return result;
    const double ownFreedom = estimate.ownVariance * estimate.ownVariance / estimate.freedomTerms;
    const auto pooledFreedom =
        static_cast<double>(mix.count(kBase) + mix.count(kNext) - 2 * mix.strata().size());
    result.error = std::sqrt(std::max(estimate.ownVariance, estimate.pooledVariance));
    result.margin = std::max(level.critical(ownFreedom) * std::sqrt(estimate.ownVariance),
                             level.critical(pooledFreedom) * std::sqrt(estimate.pooledVariance));
    return result;
}

} // namespace

Mix::Mix(const PerSide<std::vector<std::uint32_t>>& kinds) : strata_(stratify(kinds)) {
    Stratum all;
    for (const auto& stratum : strata_)
        absorb(all, stratum);
    if (!shareMostKinds(strata_, all))
        strata_ = {all};
    reweighed_ = proportionsDiffer(strata_, all);
    // If both sides have the same mix, the rare kinds can join another stratum without biasing it.
    if (!reweighed_ && strata_.size() > 1 && !comparable(strata_.back())) {
        absorb(strata_[0], strata_.back());
        strata_.pop_back();
    }
    double comparableCount = 0;
    for (const auto& stratum : strata_)
        comparableCount += comparable(stratum) ? stratum.count[kNext] : 0;
    for (auto& stratum : strata_)
        stratum.weight = strata_.size() == 1   ? 1
                         : comparable(stratum) ? stratum.count[kNext] / comparableCount
                                               : 0;
    for (const auto side : kBothSides) {
        counts_[side] = static_cast<std::size_t>(all.count[side]);
        weights_[side].resize(kinds[side].size());
        for (const auto& stratum : strata_)
            for (const auto request : stratum.members[side])
                weights_[side][request] = stratum.weight / std::max(stratum.count[side], 1.0);
    }
}

Result<std::vector<Change>> compareMeans(const Mix& mix, std::size_t keys, const Measure& measure,
                                         double alpha, std::stop_token stop) {
    std::vector<Estimate> estimates(keys);
    std::vector<PerSide<Moments>> moments(keys);
    Tally ofRequest(keys);
    Tally ofStratum(keys);
    for (const auto& stratum : mix.strata()) {
        for (const auto side : kBothSides)
            for (const auto request : stratum.members[side]) {
                if (stop.stop_requested())
                    return cancelled();
                measure(side, request, ofRequest);
                ofRequest.drain([&](std::uint32_t key, double value) {
                    auto& sums = moments[key][side];
                    if (sums.squares == 0)
                        ofStratum.add(key, 0);
                    sums.sum += value;
                    sums.squares += value * value;
                });
            }
        ofStratum.drain([&](std::uint32_t key, double) {
            estimates[key].add(stratum, std::exchange(moments[key], {}));
        });
    }
    std::vector<double> sizes(keys);
    for (std::size_t key = 0; key < keys; ++key)
        sizes[key] = std::abs(estimates[key].sum[kBase]) + std::abs(estimates[key].sum[kNext]);
    const Levels levels(alpha, sizes);
    std::vector<Change> changes(keys);
    for (std::size_t key = 0; key < keys; ++key)
        changes[key] = conclude(estimates[key], mix, levels.of(sizes[key]));
    return changes;
}

} // namespace spanfire::analysis
