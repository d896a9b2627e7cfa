#include "model/query/samples/combination.h"

#include "model/base/units.h"
#include "model/query/samples/resource_adoption.h"

#include <algorithm>
#include <map>
#include <set>

namespace spanfire::query {
namespace {

/// Files of one binary are one series, until the resources that they adopt show several processes.
/// Where only some adopt one, the others stay with them, unless a matcher may leave those out.
std::vector<std::uint32_t> seriesByProcess(const Dataset& data, const TypeEntry& type,
                                           bool hasMatchers) {
    const auto resourceOf = [&](const Column& column) {
        const auto& profile = data.profile(column.profile);
        if (data.profileCount() == 1 || !adoptsResource(data.dictionary(), profile))
            return profile.resource;
        data.snapshot().requireAllSpans();
        return data.links().resourceOf({column.profile, 0});
    };
    std::map<std::uint32_t, std::set<data::ResourceId>> resources;
    for (const auto& column : type.columns)
        if (resourceOf(column) != data::ResourceId{})
            resources[column.series].insert(resourceOf(column));
    std::map<std::pair<std::uint32_t, data::ResourceId>, std::uint32_t> numbers;
    std::vector<std::uint32_t> series;
    for (const auto& column : type.columns) {
        const bool splits = hasMatchers || resources[column.series].size() > 1;
        const std::pair process(column.series, splits ? resourceOf(column) : data::ResourceId{});
        series.push_back(
            numbers.try_emplace(process, static_cast<std::uint32_t>(numbers.size())).first->second);
    }
    return series;
}

} // namespace

Combination::Combination(const Dataset& data, const TypeEntry& type, const Selection& selection,
                         Filter& filter)
    : type_(&type), corrected_(selection.kind) {
    if (corrected_ ? *corrected_ == Kind::Delta : type.allDelta)
        return;
    data.snapshot().require(&store::Extent::allProfiles);
    signs_.resize(type.columns.size());
    readings_.resize(type.columns.size());
    series_ = seriesByProcess(data, type, !selection.where.empty());
    std::map<std::pair<std::uint32_t, Kind>, std::vector<const Column*>> series;
    for (std::size_t at = 0; at < type.columns.size(); ++at) {
        const auto& column = type.columns[at];
        if (kindOf(column) == Kind::Delta)
            signs_[at] = 1;
        else if (filter.acceptsSources(data.snapshot().profiles[column.profile].sources) &&
                 (!selection.hasTimeRange() ||
                  selection.timeRange().overlaps(data.types().facts(column.profile).time)))
            series[{series_[at], kindOf(column)}].push_back(&column);
    }
    for (auto& [identity, columns] : series)
        combineSeries(data, columns);
}

void Combination::combineSeries(const Dataset& data, std::vector<const Column*>& columns) {
    // Profiles that end together are parts of one reading.
    struct Reading {
        std::vector<const Column*> parts;
        double total = 0;
    };
    std::map<std::int64_t, Reading> byEnd;
    for (const auto* column : columns) {
        const auto& time = data.types().facts(column->profile).time;
        auto& reading = byEnd[time.empty() ? data.profile(column->profile).timeNs : time.lastNs];
        reading.parts.push_back(column);
        reading.total += column->total;
    }
    const auto count = [&](const Reading& reading, int sign) {
        for (const auto* part : reading.parts) {
            auto& sum = signs_[part - type_->columns.data()];
            sum = static_cast<std::int8_t>(sum + sign);
            readings_[part - type_->columns.data()] = std::ssize(byEnd);
        }
    };
    count(byEnd.rbegin()->second, 1);
    if (kindOf(*columns.front()) == Kind::Snapshot || byEnd.size() == 1)
        return;
    count(byEnd.begin()->second, -1);
    // A drop is a restart: what was counted until then stays, and the next reading counts from 0.
    for (auto before = byEnd.begin(), after = std::next(before); after != byEnd.end();
         before = after++)
        if (after->second.total < before->second.total)
            count(before->second, 1);
}

Combination::Term Combination::termOf(std::uint32_t profile) const {
    const auto* found = type_->columnOf(profile);
    if (!found)
        return {};
    return {found, signs_.empty() ? 1 : signs_[found - type_->columns.data()],
            kindOf(*found) != Kind::Delta};
}

Kind Combination::kindOf(const std::vector<std::uint32_t>& profiles) const {
    auto kind = profiles.empty() ? kindOf(type_->columns.front()) : Kind::Delta;
    for (const auto profile : profiles)
        kind = std::max(kind, kindOf(*termOf(profile).column));
    return kind;
}

std::string Combination::describe(const std::vector<std::uint32_t>& profiles) const {
    std::int64_t deltas = 0;
    std::map<Kind, std::map<std::uint32_t, std::int64_t>> readingsBySeries;
    for (const auto profile : profiles) {
        const auto& column = *termOf(profile).column;
        const auto at = &column - type_->columns.data();
        if (kindOf(column) == Kind::Delta)
            ++deltas;
        else
            readingsBySeries[kindOf(column)][series_[at]] = readings_[at];
    }
    std::string text;
    if (deltas > 0)
        text = deltas == 1 ? "1 profile" : "sum of " + countOf(deltas, "profile");
    for (const auto& [kind, series] : readingsBySeries) {
        std::int64_t readings = 0;
        for (const auto& [id, count] : series)
            readings += count;
        const bool isState = kind == Kind::Snapshot;
        text += text.empty() ? "" : ", plus ";
        if (readings == std::ssize(series))
            text += isState ? countOf(readings, "snapshot")
                            : countOf(readings, "reading") + " since the process started";
        else
            text += isState ? "latest of " + countOf(readings, "snapshot")
                            : "last minus first of " + countOf(readings, "reading");
        if (series.size() > 1)
            text += fmt::format(", added over {} processes", series.size());
    }
    return text;
}

} // namespace spanfire::query
