#include "model/exports/profile_parts.h"

namespace spanfire::exports {

data::Profile partOf(const data::Profile& whole, std::span<const std::uint32_t> rows) {
    data::Profile part{static_cast<const data::ProfileHeader&>(whole)};
    part.profileId.clear();
    part.payloadFormat = {};
    part.payload = std::string();
    const auto& from = whole.samples;
    auto& to = part.samples;
    to.values.resize(from.values.size());
    for (const auto row : rows) {
        if (const auto& link = whole.links[from.link[row]]; link != part.links.back())
            part.links.push_back(link);
        to.link.push_back(static_cast<std::uint32_t>(part.links.size() - 1));
        to.stack.push_back(from.stack[row]);
        to.attributes.push_back(from.attributes[row]);
        if (!from.timeNs.empty())
            to.timeNs.push_back(from.timeNs[row]);
        for (std::size_t type = 0; type < from.values.size(); ++type)
            to.values[type].push_back(from.values[type][row]);
    }
    return part;
}

} // namespace spanfire::exports
