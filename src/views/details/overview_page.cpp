#include "views/details/details_pages.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/overview.h"
#include "views/widgets/labels.h"

namespace spanfire::views {

DetailsPage overviewPage(const query::Dataset& data) {
    constexpr std::size_t kMostSources = 100;
    const auto overview = query::overview(data);
    DetailsSection counts;
    const std::pair<const char*, std::int64_t> figures[] = {
        {"Traces", overview.traces},
        {"Spans", overview.spans},
        {"Profiles", overview.profiles},
        {"Log records", overview.logRecords},
        {"Metric points", overview.metricPoints}};
    for (const auto& [label, count] : figures)
        if (count > 0)
            counts.rows.push_back({.key = label, .value = qs(formatCount(count))});
    DetailsSection types{"Sample types"};
    for (const auto& each : overview.types)
        types.rows.push_back(
            {.key = qs(each.type.name),
             .value = qs(formatValue(static_cast<double>(each.total), each.type.unit))});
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
    DetailsPage page{.title = "All data",
                     .sections = {std::move(counts), std::move(types), std::move(sources)}};
    if (!overview.time.empty())
        page.subtitle = qs(formatDuration(static_cast<double>(overview.time.lengthNs()))) +
                        " from " + clockText(overview.time.firstNs, true).chopped(4);
    return page;
}

} // namespace spanfire::views
