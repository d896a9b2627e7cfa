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
    for (auto& [resource, ranges] : windows_) {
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

} // namespace spanfire::query
