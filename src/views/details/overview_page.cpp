#include "views/details/details_pages.h"

#include "model/answers/breakdown.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/overview.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

/// "thread.id" says less than "thread.name" does.
bool hasNamedTwin(const std::string& key, const std::vector<answers::BreakdownAnswer::Key>& keys) {
    return key.ends_with("id") && std::ranges::count(keys, key.substr(0, key.size() - 2) + "name",
                                                     &answers::BreakdownAnswer::Key::name) > 0;
}

/// A section for each label of the samples, with its costliest values.
std::vector<DetailsSection> labelSections(AppState* state, const answers::BreakdownAnswer& labels) {
    constexpr std::size_t kMostLabels = 12;
    const auto& summary = labels.summary;
    const auto link = [state](const QString& text, const std::string& key) {
        return DetailsRow{
            .value = text, .style = DetailsRow::Style::Paragraph, .open = [state, key] {
                state->setBreakdownKey(key);
                state->raise(ViewId::Breakdown);
            }};
    };
    auto keys = labels.keys;
    std::ranges::stable_partition(keys, [](const auto& key) { return key.name == "thread.name"; });
    std::vector<DetailsSection> sections;
    for (const auto& key : keys) {
        if (key.holdsIds || hasNamedTwin(key.name, keys))
            continue;
        if (sections.size() == kMostLabels) {
            sections.push_back({.rows = {link("More labels in Breakdown", key.name)}});
            break;
        }
        auto& section =
            sections.emplace_back(DetailsSection{qs(summary.type->name + " by " + key.name)});
        for (const auto& row : key.heaviest)
            section.rows.push_back(
                {.key = qs(*row.values[0]),
                 .value = qs(summary.format(row.cost.value)),
                 .filter = query::Matcher{.key = key.name, .value = *row.values[0]},
                 .bar = shareOfCost(row.cost, {summary.whole()})});
        if (key.distinct > key.heaviest.size())
            section.rows.push_back(link(
                "All " + qs(countOf(static_cast<std::int64_t>(key.distinct), "value")), key.name));
    }
    return sections;
}

DetailsSection typeSection(AppState* state, const query::Dataset& data,
                           const query::Overview& overview, const std::string& chosen) {
    const auto* shown = data.types().find(chosen).value_or(nullptr);
    DetailsSection section{"Sample types"};
    for (const auto& each : overview.types) {
        const auto namesakes = std::ranges::count(
            data.types().all(), each.type.name, [](const auto& entry) { return entry.type.name; });
        const auto type = namesakes > 1 ? each.type.qualified() : each.type.name;
        const bool isShown = data.types().find(type).value_or(nullptr) == shown;
        section.rows.push_back(
            {.key = qs(each.type.name) + (isShown && overview.types.size() > 1 ? " (shown)" : ""),
             .value = each.overflow ? qs(each.overflow->message)
                                    : costText({each.total, each.samples}, each.type.unit),
             .open = [state, type] {
                 auto selection = state->selection();
                 selection.type = type;
                 selection.kind.reset();
                 state->select(std::move(selection));
             }});
    }
    return section;
}

} // namespace

Result<DetailsPage> overviewPage(AppState* state, const query::Dataset& data,
                                 const std::string& type, std::stop_token stop) {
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
                     .sections = {std::move(counts), typeSection(state, data, overview, type)}};
    // A type that cannot be summed has its reason in its own row.
    if (const auto labels = answers::ask(
            data, answers::BreakdownQuestion{.selection = {.type = type}, .labelsOnly = true},
            {.stop = stop}))
        std::ranges::move(labelSections(state, *labels), std::back_inserter(page.sections));
    if (stop.stop_requested())
        return cancelled();
    page.sections.push_back(std::move(sources));
    if (!overview.time.empty())
        page.subtitle = clockText(overview.time.firstNs, true).chopped(4);
    if (const auto lengthNs = overview.time.lengthNs(); lengthNs > 0)
        page.subtitle.prepend(qs(formatDuration(static_cast<double>(lengthNs))) + " from ");
    if (const auto undated = data.types().undatedTimeRange();
        overview.time.empty() && undated.lengthNs() > 0)
        page.subtitle =
            qs(formatDuration(static_cast<double>(undated.lengthNs()))) + " of recording";
    return page;
}

} // namespace spanfire::views
