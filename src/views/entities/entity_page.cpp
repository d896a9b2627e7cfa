#include "views/entities/entity_page.h"

#include "model/base/units.h"
#include "views/compare/diff_summary.h"
#include "views/compare/start_comparison.h"
#include "views/findings/finding_page.h"
#include "views/widgets/labels.h"

namespace spanfire::views {
namespace {

using query::Entity;
using query::EntityRow;

/// A service that has had a thousand pods must not make a page of a thousand rows.
constexpr std::size_t kMostListed = 20;

QString secondsText(std::int64_t timeNs) {
    return clockText(timeNs).chopped(4);
}

QString seenText(const TimeRange& time) {
    return time.empty() ? QString() : secondsText(time.firstNs) + " – " + secondsText(time.lastNs);
}

DetailsSection propertySection(const QString& title, const query::Properties& properties,
                               bool filters) {
    DetailsSection section{title};
    for (const auto& [key, value] : properties) {
        auto& row = section.rows.emplace_back(DetailsRow{qs(key), qs(value)});
        if (filters)
            row.filter = query::Matcher{key, {}, value};
    }
    return section;
}

DetailsSection shortened(DetailsSection section) {
    if (section.rows.size() > kMostListed) {
        const auto more = section.rows.size() - kMostListed;
        section.rows.resize(kMostListed);
        section.rows.push_back(
            {.value = QString("and %1 more").arg(more), .style = DetailsRow::Style::Paragraph});
    }
    return section;
}

DetailsSection signalSection(const query::Signals& sent) {
    DetailsSection section{"Sends"};
    const auto add = [&](const QString& name, std::int64_t count, const std::string& remark = {}) {
        if (count > 0)
            section.rows.push_back({name, qs(formatCount(count) + remark)});
    };
    add("spans", sent.spans);
    const auto& weight = sent.profiled.weight();
    add("samples", sent.profiled.samples,
        ", " + formatShare(weight.linked, weight.all) + " linked to a span");
    add("log records", sent.logRecords);
    add("metric points", sent.metricPoints);
    return section;
}

DetailsSection deploySection(AppState& state, const data::Dictionary& dictionary,
                             const query::Service& service, const query::Deploy& deploy) {
    auto section = changeSections(attributeChanges(dictionary, service, deploy))[0];
    section.title = deploy.timeNs == 0 || deploy.sideBySide
                        ? "Differs from " + qs(deploy.from)
                        : "Changed at the deploy, " + secondsText(deploy.timeNs);
    section.rows.insert(section.rows.begin(),
                        {.value = qs(fmt::format("Compare {} with {}", deploy.to, deploy.from)),
                         .style = DetailsRow::Style::Paragraph,
                         .open = [&state, deploy] { compareVersions(state, deploy); }});
    return section;
}

/// Attributes that had several values, and those that are gone.
DetailsSection historySection(const Entity& entity) {
    DetailsSection section{"History"};
    for (const auto& entry : entity.history)
        if (!entity.description.contains(entry.key) ||
            std::ranges::equal_range(entity.history, entry.key, {}, &query::HistoryEntry::key)
                    .size() > 1)
            section.rows.push_back(
                {qs(entry.key),
                 qs(entry.value) + (entry.time.empty() ? "" : ", " + seenText(entry.time))});
    return shortened(std::move(section));
}

DetailsSection relationSection(const query::Entities& entities, const Entity& entity) {
    DetailsSection section{"Related"};
    for (const auto& [relation, target] : entity.related)
        section.rows.push_back({qs(relation).replace('_', ' '),
                                qs(entities.all[target].type + " " + entities.all[target].name)});
    return shortened(std::move(section));
}

DetailsPage silentPage(const AppState& state, const Entity& entity) {
    DetailsSection callers{"Called by"};
    for (const auto& caller : entity.callers) {
        auto text = fmt::format("{}, {}: {}, waiting {} each", caller.service, caller.operation,
                                countOf(caller.calls, "call"),
                                formatDuration(caller.waitNs / static_cast<double>(caller.calls)));
        if (caller.requestNs >= caller.waitNs && caller.waitNs > 0)
            text += fmt::format(" ({} of its requests' time)",
                                formatShare(caller.waitNs, caller.requestNs));
        if (caller.errors > 0)
            text += fmt::format("; {} failed", formatCount(caller.errors));
        callers.rows.push_back({.value = qs(text), .style = DetailsRow::Style::Paragraph});
    }
    return {qs(entity.name),
            "Silent: it sends no telemetry",
            {shortened(std::move(callers)),
             {"How to instrument it",
              adviceRows(analysis::howToTrace(entity.name, adviceEndpoint(state)))}}};
}

QString subtitleOf(const Entity& entity) {
    QStringList parts{qs(entity.type), seenText(entity.time)};
    if (entity.state != query::EntityState::Active)
        parts << qs(nameOf(entity.state)) << qs(entity.deleteReason);
    parts.removeAll(QString());
    return parts.join(" · ");
}

} // namespace

DetailsSection trafficSection(const QString& title, const query::Traffic& traffic) {
    if (traffic.count == 0)
        return {};
    return {title,
            {{"Count",
              qs(formatCount(traffic.count) + (traffic.perSecond ? ", " + rateText(traffic) : ""))},
             {.key = "Failed",
              .value = qs(formatCount(traffic.errors) + ", " + errorShareText(traffic)),
              .isError = traffic.errors > 0},
             {"95% took at most", qs(formatDuration(static_cast<double>(traffic.p95Ns)))}}};
}

DetailsPage entityPage(AppState& state, const data::Dictionary& dictionary,
                       const query::Entities& entities, const EntityRow& row,
                       const query::Traffic& traffic) {
    if (!row.entity)
        return {qs(row.label),
                "The library that recorded this data (its scope)",
                {signalSection(row.sent)}};
    const auto& entity = entities.all[*row.entity];
    if (entity.silent())
        return silentPage(state, entity);

    const bool isVersion = row.kind == EntityRow::Kind::Version;
    DetailsSection deploy;
    if (const auto* service = entities.serviceOf(entity)) {
        const auto last = std::ranges::find_if(
            service->deploys.rbegin(), service->deploys.rend(),
            [&](const auto& each) { return !isVersion || each.to == row.label; });
        if (last != service->deploys.rend())
            deploy = deploySection(state, dictionary, *service, *last);
    }
    if (isVersion)
        return {qs(entity.name + " " + row.label),
                "A version of the service",
                {deploy, trafficSection("Requests", traffic), signalSection(row.sent)}};
    const bool filters = !entity.activities.empty();
    return {qs(entity.name),
            subtitleOf(entity),
            {propertySection("Identified by", entity.id, filters),
             propertySection("Described by", entity.description, filters), deploy,
             trafficSection("Requests", traffic), historySection(entity), signalSection(row.sent),
             relationSection(entities, entity)}};
}

} // namespace spanfire::views
