#include "model/exports/link_completion.h"

#include "model/exports/profile_parts.h"

#include <map>

namespace spanfire::exports {
namespace {

using SpansById = std::multimap<SpanId, const data::Span*>;

bool lacksResource(const data::Dictionary& dictionary, const data::Profile& profile) {
    return dictionary[profile.resource].attributes == data::AttributesId{};
}

const data::Span* targetOf(const data::Link& link, const SpansById& spans) {
    for (const auto id : {link.span, link.localRoot})
        for (auto [each, end] = spans.equal_range(id); each != end; ++each)
            if (!link.trace || link.trace == each->second->trace)
                return each->second;
    return nullptr;
}

/// `resources` is parallel to the links, and empty for those whose span is unknown.
void adoptResources(data::Profile profile, const std::vector<data::ResourceId>& resources,
                    std::vector<data::Profile>& into) {
    std::set<data::ResourceId> distinct(resources.begin(), resources.end());
    distinct.erase(data::ResourceId{});
    if (distinct.size() <= 1) {
        profile.resource = distinct.empty() ? profile.resource : *distinct.begin();
        into.push_back(std::move(profile));
        return;
    }
    std::map<data::ResourceId, std::vector<std::uint32_t>> rowsByResource;
    for (std::uint32_t row = 0; row < profile.samples.size(); ++row)
        rowsByResource[resources[profile.samples.link[row]]].push_back(row);
    for (const auto& [resource, rows] : rowsByResource)
        into.emplace_back(partOf(profile, rows)).resource = resource;
}

} // namespace

data::Link completed(data::Link link, const data::Span& target) {
    if (!link.trace)
        link.trace = target.trace;
    if (link.span == SpanId{})
        link.span = target.id;
    return link;
}

std::set<SpanId> spansWantedBy(const data::Batch& batch) {
    std::set<SpanId> ids;
    for (const auto& profile : batch.profiles)
        for (const auto& link : profile.links)
            if (!link.trace || link.span == SpanId{} || lacksResource(batch.dictionary, profile))
                ids.insert({link.span, link.localRoot});
    ids.erase(SpanId{});
    return ids;
}

void completeFrom(data::Batch& batch, std::span<const data::Span> spans) {
    SpansById byId;
    for (const auto& span : spans)
        byId.emplace(span.id, &span);
    for (auto& profile : std::exchange(batch.profiles, {})) {
        std::vector<data::ResourceId> resources(profile.links.size());
        for (std::size_t at = 0; at < profile.links.size(); ++at) {
            if (const auto* target = targetOf(profile.links[at], byId)) {
                profile.links[at] = completed(profile.links[at], *target);
                resources[at] = target->resource;
            }
        }
        if (lacksResource(batch.dictionary, profile))
            adoptResources(std::move(profile), resources, batch.profiles);
        else
            batch.profiles.push_back(std::move(profile));
    }
}

} // namespace spanfire::exports
