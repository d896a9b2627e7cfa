#include "model/analysis/compare/verdict.h"

#include "model/analysis/compare/offsets.h"

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {

std::string_view nameOf(Verdict verdict) {
    constexpr std::string_view kNames[] = {"increase",         "decrease",   "no_change",
                                           "too_few_requests", "no_samples", "undecided"};
    return kNames[raw(verdict)];
}

const CauseSite* Judgement::mainSite() const {
    if (verdict != Verdict::Increase && verdict != Verdict::Decrease)
        return nullptr;
    const CauseSite* best = nullptr;
    for (const auto& site : verdict == Verdict::Increase ? increases : savings)
        if (!site.isSpread && (!best || (best->offset && !site.offset)))
            best = &site;
    return best;
}

Judgement judge(const query::CallTree& tree, StackDiff stacks, const Ownership& ownership,
                double floorShare) {
    const double floor = floorShare * std::abs(stacks.nodes[0].base);
    Judgement made{.increases = findCauses(tree, stacks, ownership, Direction::Increase, floor),
                   .savings = findCauses(tree, stacks, ownership, Direction::Saving, floor)};
    markOffsets(tree, stacks, ownership, floor, made.increases, made.savings);

    const auto& total = stacks.total();
    const double totalChange = total.matters(floor) ? total.change : 0;
    made.largestIncrease = std::max(totalChange, 0.0);
    for (const auto& site : made.increases)
        if (!site.offset)
            made.largestIncrease = std::max(made.largestIncrease, site.figures.change());
    if (made.largestIncrease > 0)
        made.verdict = Verdict::Increase;
    else if (totalChange < 0 || !std::ranges::all_of(made.savings, &CauseSite::offset))
        made.verdict = Verdict::Decrease;
    made.stacks = std::move(stacks);
    return made;
}

} // namespace spanfire::analysis
