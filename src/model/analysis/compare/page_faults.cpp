#include "model/analysis/compare/page_faults.h"

#include <algorithm>

namespace spanfire::analysis {
namespace {

/// Page faults with a smaller share of both sides cannot sway a verdict,
constexpr double kLeastFaultShare = 0.01;
/// and with a larger share of either they are what the program does.
constexpr double kMostFaultShare = 0.5;
/// A function's page faults count if they grew this many times as much as those of the others,
constexpr double kMostGrowthOverOthers = 5;
/// or by this factor, if the others have too few samples to tell.
constexpr double kMostGrowthAlone = 20;
constexpr double kLeastSamplesInOthers = 20;
/// Added to the cheaper side, so that a few samples against none are no growth without bound.
constexpr double kSpareSamples = 3;

/// `own` is one function's part of the page faults, and `total` holds all samples.
bool changedBeyondTheMachine(const Counted& own, const Counted& faults, const Counted& total) {
    const auto share = [&](double value, std::size_t side) { return value / total.value[side]; };
    const auto dearer =
        share(own.value[kNext], kNext) > share(own.value[kBase], kBase) ? kNext : kBase;
    const auto cheaper = dearer == kNext ? kBase : kNext;
    const auto growthOf = [&](const PerSide<double>& value) {
        return share(value[dearer], dearer) /
               (share(value[cheaper], cheaper) + kSpareSamples / total.samples(cheaper));
    };
    PerSide<double> others{};
    double samplesInOthers = 0;
    for (const auto side : kBothSides) {
        others[side] = faults.value[side] - own.value[side];
        samplesInOthers += share(others[side], side) * total.samples(side);
    }
    return growthOf(own.value) > (samplesInOthers < kLeastSamplesInOthers
                                      ? kMostGrowthAlone
                                      : kMostGrowthOverOthers * std::max(1.0, growthOf(others)));
}

} // namespace

PerSide<double> removeOrdinaryPageFaults(const query::CallTree& tree, const Ownership& ownership,
                                         PerSide<std::vector<StackSample>>& samples) {
    const auto ownerOf = [&](query::Node node) { return raw(tree.frame[ownership.ownerOf(node)]); };
    Counted total;
    Counted faults;
    std::vector<Counted> byOwner(ownership.frameLimit());
    for (const auto side : kBothSides)
        for (const auto& [node, cost] : samples[side]) {
            total.add(side, cost);
            if (ownership.isInPageFault(node)) {
                faults.add(side, cost);
                byOwner[ownerOf(node)].add(side, cost);
            }
        }
    if (std::ranges::min(total.value) <= 0)
        return {};
    const double share = std::max(faults.value[kBase] / total.value[kBase],
                                  faults.value[kNext] / total.value[kNext]);
    if (share < kLeastFaultShare || share > kMostFaultShare)
        return {};

    PerSide<double> removed{};
    for (const auto side : kBothSides)
        std::erase_if(samples[side], [&](const StackSample& sample) {
            const bool isOrdinary =
                ownership.isInPageFault(sample.node) &&
                !changedBeyondTheMachine(byOwner[ownerOf(sample.node)], faults, total);
            removed[side] += isOrdinary ? static_cast<double>(sample.cost.value) : 0;
            return isOrdinary;
        });
    return removed;
}

} // namespace spanfire::analysis
