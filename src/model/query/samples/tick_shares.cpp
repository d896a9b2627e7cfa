#include "model/query/samples/tick_shares.h"

#include <algorithm>
#include <cmath>

namespace spanfire::query {

bool TickShares::has(std::uint32_t profile) const {
    return data::hasLineTicks(data_.dictionary(), data_.profile(profile));
}

std::vector<TickShares::Share> TickShares::divide(std::uint32_t profile, data::StackId stack,
                                                  const Cost& cost) {
    if (!fingerprints_)
        fingerprints_.emplace(data_.snapshot().storedDictionary);
    const auto [known, isNew] = byProfile_.try_emplace(profile);
    if (isNew) {
        known->second = data::lineTicksOf(data_.dictionary(), data_.profile(profile));
        std::ranges::sort(known->second, {},
                          [](const auto& each) { return std::pair(each.stack, each.line); });
    }
    const auto lines = std::ranges::equal_range(known->second, fingerprints_->of(stack), {},
                                                &data::LineTicks::stack);
    long double allTicks = 0;
    for (const auto& each : lines)
        allTicks += each.ticks;
    if (allTicks == 0)
        return {};

    // Rounding the running sum, and not each share, loses nothing.
    std::vector<Share> shares;
    long double ticksSoFar = 0;
    Cost given;
    for (const auto& each : lines) {
        ticksSoFar += each.ticks;
        const auto part = ticksSoFar / allTicks;
        const Cost upToHere{std::llround(part * cost.value), std::llround(part * cost.samples)};
        shares.push_back(
            {each.line, {upToHere.value - given.value, upToHere.samples - given.samples}});
        given = upToHere;
    }
    return shares;
}

} // namespace spanfire::query
