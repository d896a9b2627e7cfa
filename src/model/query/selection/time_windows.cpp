#include "model/query/selection/time_windows.h"

#include "model/data/attributes.h"

#include <algorithm>

namespace spanfire::query {
namespace {

struct Agreement {
    int stated = 0;
    int same = 0;
    int different = 0;
};

Agreement compareProcesses(const data::Dictionary& dictionary, data::AttributesId sampled,
                           data::AttributesId traced) {
    constexpr std::string_view kProcessKeys[] = {"service.name",    "service.namespace",
                                                 "service.version", "service.instance.id",
                                                 "process.pid",     "container.id",
                                                 "k8s.pod.uid",     "k8s.pod.name",
                                                 "host.name",       "host.id"};
    Agreement agreement;
    for (const auto& attribute : dictionary[sampled]) {
        const auto key = dictionary[attribute.key];
        if (std::ranges::count(kProcessKeys, key) == 0)
            continue;
        const auto ours = data::valueText(dictionary, attribute.value);
        const auto theirs = data::attributeText(dictionary, traced, key);
        if (ours.empty())
            continue;
        ++agreement.stated;
        if (!theirs.empty())
            ++(ours == theirs ? agreement.same : agreement.different);
    }
    return agreement;
}

void sortAndMerge(std::vector<TimeRange>& ranges) {
    std::ranges::sort(ranges, {}, &TimeRange::firstNs);
    std::vector<TimeRange> merged;
    for (const auto& range : ranges) {
        if (!merged.empty() && merged.back().overlaps(range))
            merged.back().include(range);
        else
            merged.push_back(range);
    }
    ranges = std::move(merged);
}

} // namespace

bool mayBeSameProcess(const data::Dictionary& dictionary, data::ResourceId sampled,
                      data::ResourceId traced) {
    const auto agreement =
        compareProcesses(dictionary, dictionary[sampled].attributes, dictionary[traced].attributes);
    return agreement.different == 0 && (agreement.same > 0 || agreement.stated == 0);
}

TimeWindows::TimeWindows(const Dataset& data, std::span<const SpanIndex> spans)
    : dictionary_(&data.dictionary()) {
    for (const auto index : spans) {
        const auto& span = data.spans()[index];
        windows_[span.resource].push_back({span.startNs, span.startNs + span.durationNs()});
    }
    for (auto& [resource, ranges] : windows_)
        sortAndMerge(ranges);
}

bool TimeWindows::enterResource(data::ResourceId resource) {
    const auto [entry, isNew] = bySampledResource_.try_emplace(resource);
    for (auto traced = windows_.cbegin(); isNew && traced != windows_.cend(); ++traced)
        if (mayBeSameProcess(*dictionary_, resource, traced->first))
            entry->second.push_back(traced);
    current_ = &entry->second;
    return !current_->empty();
}

bool TimeWindows::overlaps(const TimeRange& time, data::AttributesId labels) {
    return std::ranges::any_of(*current_, [&](auto traced) {
        const auto& [resource, ranges] = *traced;
        const auto next = std::ranges::lower_bound(ranges, time.firstNs, {}, &TimeRange::lastNs);
        return next != ranges.end() && next->overlaps(time) &&
               compareProcesses(*dictionary_, labels, (*dictionary_)[resource].attributes)
                       .different == 0;
    });
}

const TimeWindows::Union& TimeWindows::unionFor(data::AttributesId labels) {
    std::vector<data::ResourceId> resources;
    for (const auto traced : *current_)
        if (compareProcesses(*dictionary_, labels, (*dictionary_)[traced->first].attributes)
                .different == 0)
            resources.push_back(traced->first);
    const auto [entry, isNew] = unions_.try_emplace(resources);
    auto& [ranges, lengthBeforeNs] = entry->second;
    if (isNew) {
        for (const auto resource : resources)
            std::ranges::copy(windows_[resource], std::back_inserter(ranges));
        sortAndMerge(ranges);
        for (const auto& range : ranges)
            lengthBeforeNs.push_back(lengthBeforeNs.back() + static_cast<double>(range.lengthNs()));
    }
    return entry->second;
}

double TimeWindows::shareOf(const TimeRange& time, data::AttributesId labels) {
    if (time.lengthNs() == 0)
        return overlaps(time, labels) ? 1 : 0;
    const auto& all = unionFor(labels);
    const auto coveredUntil = [&](std::int64_t timeNs) {
        const auto next = std::ranges::lower_bound(all.ranges, timeNs, {}, &TimeRange::lastNs);
        const auto insideNs =
            next != all.ranges.end() && next->contains(timeNs) ? timeNs - next->firstNs : 0;
        return all.lengthBeforeNs[next - all.ranges.begin()] + static_cast<double>(insideNs);
    };
    return (coveredUntil(time.lastNs) - coveredUntil(time.firstNs)) /
           static_cast<double>(time.lengthNs());
}

} // namespace spanfire::query
