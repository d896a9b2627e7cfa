#include "views/details/details_pages.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/overview.h"
#include "views/widgets/labels.h"

#include <map>
#include <set>

namespace spanfire::views {
namespace {

/// The samples' labels that have few values. Those with many are ids or times.
DetailsSection labelSection(const query::Dataset& data) {
    constexpr std::size_t kMostValues = 16;
    constexpr std::size_t kMostSetsRead = 50'000;
    const auto& dictionary = data.dictionary();
    std::map<std::string_view, std::set<std::string>> values;
    std::vector<bool> seen(dictionary.count<data::AttributesId>());
    std::size_t setsRead = 0;
    for (std::uint32_t profile = 0; profile < data.profileCount(); ++profile)
        for (auto rows = data.rowsOf(profile); setsRead < kMostSetsRead && rows.next();) {
            const auto set = rows.labels();
            if (seen[raw(set)])
                continue;
            seen[raw(set)] = true;
            ++setsRead;
            for (const auto& label : dictionary[set])
                if (auto& known = values[dictionary[label.key]];
                    label.value.kind == data::ValueKind::String && known.size() <= kMostValues)
                    known.emplace(dictionary[label.value.text]);
        }
    DetailsSection section{"Sample labels"};
    for (const auto& [key, known] : values)
        for (const auto& value : known)
            if (known.size() <= kMostValues)
                section.rows.push_back(
                    {.key = qs(key),
                     .value = qs(value),
                     .filter = query::Matcher{.key = std::string(key), .value = value}});
    return section;
}

} // namespace

DetailsPage overviewPage(const query::Dataset& data) {
    constexpr std::size_t kMostSources = 100;
    const auto overview = query::overview(data);
    DetailsSection counts;
    const std::pair<const char*, std::int64_t> figures[] = {
        {"Traces", overview.traces},          {"Spans", overview.spans},
        {"Profiles", overview.profiles},      {"Samples", overview.samplesTaken},
        {"Log records", overview.logRecords}, {"Metric points", overview.metricPoints}};
    for (const auto& [label, count] : figures)
        if (count == std::numeric_limits<std::int64_t>::max())
            counts.rows.push_back({.key = label, .value = "too many to count"});
        else if (count > 0)
            counts.rows.push_back({.key = label, .value = qs(formatCount(count))});
    DetailsSection types{"Sample types"};
    for (const auto& each : overview.types)
        types.rows.push_back({.key = qs(each.type.name),
                              .value = each.overflow
                                           ? qs(each.overflow->message)
                                           : costText({each.total, each.samples}, each.type.unit)});
    DetailsSection sources{"Sources"};
    for (const auto& source : overview.sources)
        if (sources.rows.size() < kMostSources)
            sources.rows.push_back(
                {.key = qs(source.format + " " + source.revision).trimmed(),
                 .value = qs(baseName(source.name)),
                 .filter = query::Matcher{.key = "source", .value = source.name}});
    if (overview.sources.size() > kMostSources)
        sources.rows.push_back(
            {.key = "and more",
             .value = qs(formatCount(std::ssize(overview.sources) - kMostSources))});
    DetailsPage page{
        .title = "All data",
        .sections = {std::move(counts), std::move(types), labelSection(data), std::move(sources)}};
    if (!overview.time.empty())
        page.subtitle = clockText(overview.time.firstNs, true).chopped(4);
    if (const auto lengthNs = overview.time.lengthNs(); lengthNs > 0)
        page.subtitle.prepend(qs(formatDuration(static_cast<double>(lengthNs))) + " from ");
    return page;
}

} // namespace spanfire::views
