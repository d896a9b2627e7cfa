#include "model/query/samples/kind_inference.h"

#include "model/base/text.h"
#include "model/data/attributes.h"

#include <algorithm>
#include <map>

namespace spanfire::query {
namespace {

bool isStateName(std::string_view name) {
    constexpr std::string_view kNames[] = {
        "goroutine", "goroutines", "goroutineleak", "threadcreate", "threads", "objects", "space"};
    return name.starts_with("inuse") || name.starts_with("live") || name.starts_with("heap") ||
           std::ranges::count(kNames, name) > 0;
}

Kind kindByName(const store::Snapshot& snapshot, const TypeEntry& entry, const Column& column) {
    const auto& stored = snapshot.profiles[column.profile];
    const auto& profile = *stored.profile;
    const auto& name = entry.type.name;
    const auto stated = profile.types[column.index].temporality;
    if (isStateName(name) && stated != data::Temporality::Delta) {
        // Go's ?seconds=N gives a difference of two states, which shows by going negative.
        return profile.summary.values[column.index].hasNegative ? Kind::Delta : Kind::Snapshot;
    }
    if (stated != data::Temporality::Unspecified)
        return stated == data::Temporality::Delta ? Kind::Delta : Kind::Cumulative;
    if (name != "alloc_objects" && name != "alloc_space" && !data::isLockType(name))
        return Kind::Delta;
    const bool namedDelta = std::ranges::any_of(stored.sources, [&](auto source) {
        return baseName(snapshot.sources[raw(source)].name).starts_with("delta-");
    });
    return profile.durationNs > 0 || namedDelta ? Kind::Delta : Kind::Cumulative;
}

/// A profile with no resource is told apart by its main binary, which is all it says of itself. An
/// instance that names itself stays the same through a new build.
void assignSeries(const store::Snapshot& snapshot, std::span<const ProfileFacts> facts,
                  TypeEntry& entry) {
    const auto& dictionary = snapshot.dictionary;
    using Identity = std::tuple<data::ResourceId, data::ScopeId, data::StringId, data::StringId,
                                data::LockProfile>;
    std::map<Identity, std::uint32_t> series;
    for (auto& column : entry.columns) {
        const auto& profile = *snapshot.profiles[column.profile].profile;
        const bool goesByBinary =
            !profile.mappings.empty() &&
            !data::findAttribute(dictionary, dictionary[profile.resource].attributes,
                                 "service.instance.id");
        const auto& binary =
            dictionary[goesByBinary ? profile.mappings.front() : data::MappingId{}];
        const Identity identity{profile.resource, profile.scope, binary.file, binary.buildId,
                                facts[column.profile].lock};
        column.series =
            series.try_emplace(identity, static_cast<std::uint32_t>(series.size())).first->second;
    }
}

/// Dumps of one run, as async-profiler writes them in OTLP, start together and grow ever longer.
void markRepeatedDumps(const store::Snapshot& snapshot, TypeEntry& entry) {
    std::map<std::pair<std::uint32_t, std::int64_t>, std::vector<Column*>> byStart;
    const auto profileOf = [&](const Column* column) -> const store::ProfileOutline& {
        return *snapshot.profiles[column->profile].profile;
    };
    for (auto& column : entry.columns) {
        const auto& profile = profileOf(&column);
        const bool isOtlp =
            std::ranges::any_of(snapshot.profiles[column.profile].sources, [&](auto source) {
                return snapshot.sources[raw(source)].format == "otlp";
            });
        if (isOtlp && column.kind == Kind::Delta && isDate(profile.timeNs) &&
            profile.durationNs > 0 && !profile.summary.hasTimeColumn &&
            profile.summary.links == 1 &&
            profile.types[column.index].temporality == data::Temporality::Unspecified)
            byStart[{column.series, profile.timeNs}].push_back(&column);
    }
    if (!byStart.empty())
        snapshot.require(&store::Extent::allProfiles);
    for (auto& [start, dumps] : byStart) {
        std::ranges::sort(dumps, {}, [&](auto* dump) { return profileOf(dump).durationNs; });
        const auto breaksPattern = [&](const Column* earlier, const Column* later) {
            return profileOf(earlier).durationNs == profileOf(later).durationNs ||
                   earlier->total > later->total;
        };
        if (dumps.size() > 1 && std::ranges::adjacent_find(dumps, breaksPattern) == dumps.end()) {
            // The last holds all the others, and counts from a start that is known.
            const auto ownSeries = static_cast<std::uint32_t>(entry.columns.size() +
                                                              (dumps[0] - entry.columns.data()));
            for (auto* dump : dumps) {
                dump->kind = Kind::Snapshot;
                dump->series = ownSeries;
            }
        }
    }
}

} // namespace

void inferKinds(const store::Snapshot& snapshot, std::span<const ProfileFacts> facts,
                TypeEntry& entry) {
    for (auto& column : entry.columns)
        column.kind =
            facts[column.profile].holdsDiffBase ? Kind::Delta : kindByName(snapshot, entry, column);
    assignSeries(snapshot, facts, entry);
    markRepeatedDumps(snapshot, entry);
    entry.allDelta =
        std::ranges::all_of(entry.columns, [](auto& column) { return column.kind == Kind::Delta; });
}

} // namespace spanfire::query
