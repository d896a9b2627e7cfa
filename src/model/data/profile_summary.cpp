#include "model/data/profile_summary.h"

#include "model/data/attributes.h"

#include <algorithm>
#include <limits>

namespace spanfire::data {

ProfileSummary summarize(const Dictionary& dictionary, const Profile& profile,
                         std::span<const std::uint64_t> stackFingerprints) {
    const auto& samples = profile.samples;
    ProfileSummary summary{.rows = static_cast<std::uint32_t>(samples.size()),
                           .links = static_cast<std::uint32_t>(profile.links.size()),
                           .hasTimeColumn = !samples.timeNs.empty(),
                           .hasUntimedRows = samples.timeNs.size() < samples.size(),
                           .lock = lockProfileOf(dictionary, profile)};
    for (const auto timeNs : samples.timeNs) {
        summary.hasUntimedRows |= timeNs == 0;
        if (timeNs != 0)
            summary.rowTime.include(timeNs);
        if (timeNs > 0)
            (isDate(timeNs) ? summary.datedTime : summary.undatedTime).include(timeNs);
    }
    for (const auto stack :
         std::span(samples.stack).first(stackFingerprints.empty() ? 0 : summary.rows))
        summary.stacks += stackFingerprints[raw(stack)];
    for (const auto& column : samples.values) {
        ValueSummary values;
        for (std::size_t row = 0; row < column.size(); ++row) {
            values.total += static_cast<double>(column[row]);
            if (column[row] >= 0)
                continue;
            values.hasNegative = true;
            summary.holdsDiffBase =
                summary.holdsDiffBase || marksDiffBase(dictionary, samples.attributes[row]);
        }
        summary.values.push_back(values);
    }
    summary.values.resize(profile.types.size());
    return summary;
}

TimeRange statedWindowOf(const ProfileHeader& profile) {
    if (!isDate(profile.timeNs))
        return {};
    const auto longestNs =
        std::max<std::int64_t>(std::numeric_limits<std::int64_t>::max() - profile.timeNs, 1);
    return {profile.timeNs,
            profile.timeNs + (std::clamp<std::int64_t>(profile.durationNs, 1, longestNs) - 1)};
}

bool marksDiffBase(const Dictionary& dictionary, AttributesId labels) {
    return attributeText(dictionary, labels, "pprof::base") == "true";
}

} // namespace spanfire::data
