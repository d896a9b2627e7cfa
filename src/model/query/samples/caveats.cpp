#include "model/query/samples/caveats.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/data/estimated_stacks.h"
#include "model/query/samples/quantity.h"
#include "model/query/samples/resource_adoption.h"
#include "model/query/selection/empty_reason.h"

#include <set>

namespace spanfire::query {
namespace {

using data::LockProfile;

void addTimeCaveats(std::vector<Caveat>& caveats, const SampleSet& samples) {
    if (!samples.approximate)
        return;
    caveats.push_back({"approximate: includes other requests", std::string(kApproximateNote)});
    if (samples.sharedByOverlap)
        caveats.back().text += ". Samples with no timestamp count by the share of their span's or "
                               "profile's time that the selected spans cover";
    if (const auto count = samples.unmatchedByTime; count > 0)
        caveats.push_back({"leaves out " + countOf(count, "untimed sample"),
                           fmt::format("Left out: {} with no timestamp, in profiles that cover no "
                                       "known stretch of time",
                                       countOf(count, "sample"))});
}

/// Whether someone who asks for one of the types may well think that the other is included.
bool areAlike(const TypeEntry& a, const TypeEntry& b) {
    const auto mayBeCpu = [](const TypeEntry& entry) {
        return entry.isCpu || countsSamples(entry.type) || entry.type.name == "weight";
    };
    return (mayBeCpu(a) && mayBeCpu(b)) ||
           quantityOf(a.type.name, a.type.unit).name == quantityOf(b.type.name, b.type.unit).name;
}

Result<void> addLeftOutTypes(std::vector<Caveat>& caveats, const Dataset& data, Selection selection,
                             const TypeEntry& shown, const std::stop_token& stop) {
    const auto recordingOf = [&](std::uint32_t profile) {
        return data.types().facts(profile).recording;
    };
    std::set<std::uint64_t> told;
    const auto isUntold = [&](std::uint32_t profile) {
        if (shown.columnOf(profile))
            return false;
        if (told.empty())
            for (const auto& column : shown.columns)
                told.insert(recordingOf(column.profile));
        return !told.contains(recordingOf(profile));
    };
    for (const auto* other : data.types().uncombined()) {
        if (!areAlike(shown, *other) ||
            std::ranges::none_of(other->columns, isUntold, &Column::profile))
            continue;
        selection.type = other->type.qualified();
        const auto samples = selectSamples(data, selection, {.buildTree = false}, stop);
        if (!samples && samples.error().code == Errc::TooLarge)
            continue;
        SPANFIRE_TRY(samples);
        std::set<std::uint32_t> profiles;
        Cost cost;
        for (const auto& group : samples->groups)
            if (isUntold(group.run.profile)) {
                profiles.insert(group.run.profile);
                cost += group.cost;
            }
        if (!profiles.empty()) // Its recording may be in the shown type too, outside the extent.
            data.snapshot().require(&store::Extent::allProfiles);
        for (const auto profile : profiles)
            told.insert(recordingOf(profile));
        if (const auto count = countOf(std::ssize(profiles), "profile"); !profiles.empty())
            caveats.push_back(
                {fmt::format("leaves out {} of type {}", count, other->type.name),
                 fmt::format("Left out: {} of another type, with a total of {}; see --type {}",
                             count, formatValue(static_cast<double>(cost.value), other->type.unit),
                             shellWord(selection.type))});
    }
    return {};
}

void addLockCaveats(std::vector<Caveat>& caveats, const Dataset& data, const SampleSet& samples) {
    const auto& name = samples.type->type.name;
    const auto lockOf = [&](std::uint32_t profile) { return data.types().facts(profile).lock; };
    std::set<std::uint32_t> undecided;
    if (data::isLockType(name)) {
        std::set<LockProfile> kinds;
        for (const auto& group : samples.groups) {
            kinds.insert(lockOf(group.run.profile));
            if (lockOf(group.run.profile) == LockProfile::Undecided)
                undecided.insert(group.run.profile);
        }
        if (kinds.contains(LockProfile::Mutex) && kinds.contains(LockProfile::Block))
            caveats.push_back(
                {"adds mutex and block profiles",
                 fmt::format("{} adds Go's mutex and block profiles, and a wait for a lock is in "
                             "both; see --type {} and --type {}",
                             name, ownTypeName(LockProfile::Mutex, name),
                             ownTypeName(LockProfile::Block, name))});
    } else if (name.starts_with("mutex_") || name.starts_with("block_")) {
        data.snapshot().require(&store::Extent::allProfiles);
        for (std::uint32_t profile = 0; profile < data.snapshot().profiles.size(); ++profile)
            if (lockOf(profile) == LockProfile::Undecided)
                undecided.insert(profile);
    }
    if (const auto count = countOf(std::ssize(undecided), "profile"); !undecided.empty())
        caveats.push_back({count + " may be mutex or block",
                           fmt::format("The stacks of {} do not tell Go's mutex profile from its "
                                       "block profile, so only delay and contentions count them",
                                       count)});
}

void addAdoptionCaveat(std::vector<Caveat>& caveats, const Dataset& data,
                       const SampleSet& samples) {
    const auto count = std::ranges::count_if(samples.groups, [&](const SampleGroup& group) {
        const auto& profile = *data.snapshot().profiles[group.run.profile].profile;
        if (profile.mappings.empty() || data.profileCount() == 1 ||
            !needsCpuProfile(data.dictionary(), profile))
            return false;
        data.snapshot().requireAllSpans();
        return group.resource != profile.resource;
    });
    if (count > 0)
        caveats.push_back({"process inferred",
                           fmt::format("The process of {} is inferred from CPU profiles of the "
                                       "same binary and time; import with --resource to state it",
                                       countOf(count, "profile"))});
}

void addEstimateCaveat(std::vector<Caveat>& caveats, const Dataset& data,
                       const SampleSet& samples) {
    const auto saysSo = [&](data::StringId comment) {
        return data.dictionary()[comment] == data::kEstimatedStacksComment;
    };
    if (std::ranges::any_of(samples.groups, [&](const SampleGroup& group) {
            return std::ranges::any_of(data.profile(group.run.profile).comments, saysSo);
        }))
        caveats.push_back({"stacks are estimated",
                           "Stacks are estimated from pairs of caller and callee. Self values are "
                           "exact; totals may be off, most of all around recursion"});
}

} // namespace

Result<std::vector<Caveat>> caveatsOn(const Dataset& data, const Selection& selection,
                                      const SampleSet& samples, std::stop_token stop) {
    std::vector<Caveat> caveats;
    if (!samples.type)
        return caveats;
    addTimeCaveats(caveats, samples);
    SPANFIRE_TRY(addLeftOutTypes(caveats, data, selection, *samples.type, stop));
    addLockCaveats(caveats, data, samples);
    addAdoptionCaveat(caveats, data, samples);
    addEstimateCaveat(caveats, data, samples);
    return caveats;
}

Result<std::vector<Caveat>> caveatsOnSpanCosts(const Dataset& data, const Selection& selection,
                                               std::stop_token stop) {
    std::vector<Caveat> caveats;
    const auto type = data.types().find(selection.type);
    SPANFIRE_TRY(type);
    auto linked = selection;
    linked.byTime = false;
    linked.where.push_back({"span.name", Matcher::Op::Matches, ".*"});
    if (*type)
        SPANFIRE_TRY(addLeftOutTypes(caveats, data, linked, **type, stop));
    return caveats;
}

} // namespace spanfire::query
