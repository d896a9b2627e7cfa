#include "model/query/samples/sample_types.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/samples/call_tree.h"
#include "model/query/samples/kind_inference.h"

#include <algorithm>
#include <map>

namespace spanfire::query {
namespace {

bool namesCpu(std::string_view name) {
    constexpr std::string_view kNames[] = {"cpu",    "cpu-time", "cpu_time",   "process_cpu",
                                           "itimer", "ctimer",   "task-clock", "cpu-clock"};
    return std::ranges::count(kNames, name.substr(0, name.find(':'))) > 0;
}

bool countsSamples(const SampleType& type) {
    return (type.name == "samples" || type.name == "sample") && type.unit == "count";
}

SampleType typeOf(const data::Dictionary& dictionary, const data::ValueType& type) {
    return {std::string(dictionary[type.type]), std::string(dictionary[type.unit])};
}

ProfileFacts factsOf(const data::Dictionary& dictionary, const store::StoredProfile& stored) {
    const auto& profile = *stored.profile;
    ProfileFacts facts;
    const auto longest = std::max<std::int64_t>(
        std::numeric_limits<std::int64_t>::max() - std::max<std::int64_t>(profile.timeNs, 0), 1);
    if (isDate(profile.timeNs))
        facts.time = {profile.timeNs, profile.timeNs +
                                          std::clamp<std::int64_t>(profile.durationNs, 1, longest) -
                                          1};
    TimeRange sampled;
    for (const auto timeNs : profile.samples.timeNs) {
        facts.timed |= timeNs != 0;
        if (isDate(timeNs))
            sampled.include(timeNs);
    }
    // Some producers state the window's end as its start, or an uptime.
    if (!sampled.empty() && !facts.time.contains(sampled.firstNs + sampled.lengthNs() / 2))
        facts.time = sampled;
    facts.time.include(sampled);
    for (std::uint32_t index = 0; index < profile.types.size(); ++index)
        if (countsSamples(typeOf(dictionary, profile.types[index])))
            facts.countColumn = index;
    return facts;
}

void learnFrom(TypeEntry& entry, const data::Dictionary& dictionary, const data::Profile& profile) {
    const auto period = typeOf(dictionary, profile.periodType);
    const double periodNs = static_cast<double>(profile.period) *
                            static_cast<double>(nanosecondsPer(period.unit).value_or(0));
    if (periodNs > 0 && periodNs < 1e18)
        entry.periodNs = std::max(entry.periodNs, static_cast<std::int64_t>(periodNs));
    const bool isCount = countsSamples(entry.type);
    entry.isCpu |= namesCpu(entry.type.name) || (isCount && namesCpu(period.name));
    entry.nsPerUnit = static_cast<double>(
        nanosecondsPer(entry.type.unit).value_or(isCount || entry.isCpu ? entry.periodNs : 0));
}

/// The type that the producer chose, else the last, as in pprof.
SampleType defaultOf(const data::Dictionary& dictionary, const data::Profile& profile) {
    const auto chosen =
        std::ranges::find(profile.types, profile.defaultType, &data::ValueType::type);
    return typeOf(dictionary, chosen != profile.types.end() ? *chosen : profile.types.back());
}

/// Each source votes for the default of its first profile; among several profiles CPU time wins.
void putDefaultFirst(std::vector<TypeEntry>& types, const store::Snapshot& snapshot) {
    std::map<SampleType, int> votes;
    std::vector<bool> voted(snapshot.sources.size());
    for (const auto& stored : snapshot.profiles) {
        for (const auto source : stored.sources) {
            if (!voted[raw(source)] && !stored.profile->types.empty()) {
                ++votes[defaultOf(snapshot.dictionary, *stored.profile)];
                voted[raw(source)] = true;
            }
        }
    }
    const auto best = std::ranges::max_element(types, {}, [&](const TypeEntry& entry) {
        const bool preferred = entry.isCpu && snapshot.profiles.size() > 1;
        return std::tuple(preferred && nanosecondsPer(entry.type.unit), preferred,
                          votes[entry.type]);
    });
    if (best != types.end())
        std::rotate(types.begin(), best, best + 1);
}

} // namespace

SampleTypes::SampleTypes(const store::Snapshot& snapshot) {
    const auto& dictionary = snapshot.dictionary;
    std::map<SampleType, TypeEntry> byType;
    for (std::uint32_t at = 0; at < snapshot.profiles.size(); ++at) {
        const auto& profile = *snapshot.profiles[at].profile;
        facts_.push_back(factsOf(dictionary, snapshot.profiles[at]));
        timeRange_.include(facts_.back().time);
        for (std::uint32_t index = 0; index < profile.types.size(); ++index) {
            const auto type = typeOf(dictionary, profile.types[index]);
            auto& entry = byType.try_emplace(type, TypeEntry{type}).first->second;
            if (!entry.columns.empty() && entry.columns.back().profile == at)
                continue; // A name reaches only the first column that has it.
            Column column{.profile = at, .index = index};
            for (const auto value : profile.samples.values[index])
                column.total = wrappingAdd(column.total, value);
            entry.columns.push_back(column);
            learnFrom(entry, dictionary, profile);
        }
    }
    for (auto& [type, entry] : byType) {
        inferKinds(snapshot, entry);
        types_.push_back(std::move(entry));
    }
    putDefaultFirst(types_, snapshot);
}

Result<const TypeEntry*> SampleTypes::find(std::string_view name) const {
    if (name.empty() || types_.empty())
        return types_.empty() ? nullptr : types_.data();
    std::string known;
    for (const auto& entry : types_) {
        if (entry.type.name == name || entry.type.qualified() == name)
            return &entry;
        known += (known.empty() ? "" : ", ") + entry.type.qualified();
    }
    return fail(Errc::NotFound, "there is no sample type '{}'; the types are {}", name, known);
}

} // namespace spanfire::query
