#include "model/analysis/compare/diff_text.h"
#include "model/analysis/explain/explain_context.h"
#include "model/base/units.h"
#include "model/data/attributes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spanfire::analysis {
namespace {

constexpr std::size_t kLeastRequests = 2 * kMinRequests;
/// The duration at which requests count as slow is not known, so several quantiles are tried.
constexpr double kSlowQuantiles[] = {0.75, 0.9, 0.97};
/// Requests with a trait must take this many times as long as the others, on average.
constexpr double kTraitSlowdown = 1.25;
/// A stretch of time must be this many times as slow as what came before, at the median.
constexpr double kEpisodeSlowdown = 1.5;
/// Any latency has a tail. Unless a trait or a time range explains them, slow requests must do this
/// many times as much of some work as typical ones.
constexpr double kOwnKindOfWork = 5;
/// Their durations must also form a separate cluster: in sorted order, the duration must jump by
/// this factor within 1% of the requests.
constexpr double kLeastJump = 1.5;
/// Each candidate needs a diff, so only this many of the worst with no other evidence are checked.
constexpr std::size_t kMostBareTails = 6;

struct TimedRequest {
    std::uint32_t request = 0;
    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
};

/// The requests of one operation in one version of a service.
struct Cohort {
    const ServiceScope* scope = nullptr;
    std::shared_ptr<const Requests> requests;
    std::string operation;
    std::string version;               ///< Set only where others were left out.
    std::vector<TimedRequest> members; ///< In order of start.

    query::Selection selection() const {
        query::Selection own{.where = {{"span.name", {}, operation}}};
        if (!version.empty())
            own.where.insert(own.where.begin(), {std::string(query::kVersionKey), {}, version});
        return narrowed(scope->selection, own);
    }
    std::string name() const {
        return fmt::format("{} in {}{}", operation, nameInText(*scope),
                           version.empty() ? "" : " " + version);
    }
};

/// A finding that lacks only what the diff of its sides will show.
struct Candidate {
    Finding finding;
    bool bare = false;
    /// The requests without the trait and those with it. If the trait is the cause, these sides
    /// vary less internally than the duration bands do.
    std::optional<Sides> byTrait;
};

std::vector<std::int64_t> sortedDurations(std::span<const TimedRequest> requests) {
    std::vector<std::int64_t> durations;
    for (const auto& each : requests)
        durations.push_back(each.durationNs);
    std::ranges::sort(durations);
    return durations;
}

double medianNs(std::span<const TimedRequest> requests) {
    return static_cast<double>(sortedDurations(requests)[(requests.size() - 1) / 2]);
}

/// The search for regressions covers deploys, so each operation is taken in its latest version
/// only.
void addCohorts(const query::Dataset& data, const ServiceScope& scope,
                std::vector<Cohort>& cohorts) {
    const auto& dictionary = data.dictionary();
    const auto requests = std::make_shared<const Requests>(data, scope.spans);
    std::map<data::ResourceId, std::string> versionOf;
    for (const auto resource : scope.service.resources)
        if (!scope.service.deploys.empty())
            versionOf[resource] = data::attributeText(dictionary, dictionary[resource].attributes,
                                                      query::kVersionKey);
    std::map<std::string_view, std::map<std::string, std::vector<TimedRequest>>> byOperation;
    for (std::uint32_t request = 0; request < requests->size(); ++request) {
        const auto& root = data.spans()[requests->root(request)];
        if (requests->kinds()[request] != kNoRequest)
            byOperation[dictionary[root.name]][versionOf[root.resource]].push_back(
                {request, root.startNs, root.durationNs()});
    }
    std::vector<std::string> latestFirst{""};
    for (const auto& deploy : scope.service.deploys)
        latestFirst.insert(latestFirst.begin(), {deploy.to, deploy.from});
    for (auto& [operation, versions] : byOperation)
        for (const auto& version : latestFirst)
            if (auto& members = versions[version]; members.size() >= kLeastRequests) {
                std::ranges::stable_sort(members, {}, &TimedRequest::startNs);
                cohorts.push_back(
                    {&scope, requests, std::string(operation), version, std::move(members)});
                break;
            }
}

struct Bands {
    std::int64_t typicalUpToNs = 0;
    std::int64_t slowFromNs = 0;
};

/// Nothing if the durations are too similar to split into two bands.
std::optional<Bands> bandsAt(const std::vector<std::int64_t>& sorted, double quantile) {
    const auto at =
        std::min(static_cast<std::size_t>(quantile * static_cast<double>(sorted.size())),
                 sorted.size() - kMinRequests);
    auto typical = sorted.begin() + static_cast<std::ptrdiff_t>((sorted.size() - 1) / 2);
    if (*typical == sorted.back() && sorted.front() != sorted.back())
        typical = std::ranges::lower_bound(sorted, *typical) - 1;
    const auto slower = std::ranges::upper_bound(sorted, *typical);
    if (slower == sorted.end())
        return std::nullopt;
    return Bands{*typical, std::max(*slower, sorted[at])};
}

/// The same bands with ends that are easy to read and to type: 120ms for 120.769334ms.
Bands rounded(const Bands& bands, const std::vector<std::int64_t>& sorted) {
    const auto roundest = [](std::int64_t least, std::int64_t most) {
        std::int64_t unit = 1;
        while (unit <= most / 10 && most / (10 * unit) * (10 * unit) >= least)
            unit *= 10;
        return most / unit * unit;
    };
    return {
        roundest(bands.typicalUpToNs, *std::ranges::upper_bound(sorted, bands.typicalUpToNs) - 1),
        roundest(std::ranges::lower_bound(sorted, bands.slowFromNs)[-1] + 1, bands.slowFromNs)};
}

Finding findingOnBands(const Cohort& cohort, const Bands& exact) {
    const auto bands = rounded(exact, sortedDurations(cohort.members));
    auto slow = cohort.selection();
    auto typical = slow;
    slow.minDurationNs = bands.slowFromNs;
    typical.maxDurationNs = std::min(bands.typicalUpToNs, bands.slowFromNs - 1);
    Finding finding{.kind = Finding::Kind::SlowRequests,
                    .rank = Finding::Rank::Standing,
                    .service = cohort.scope->service.name,
                    .operation = cohort.operation,
                    .selection = slow,
                    .sides = bandSides(typical, slow)};
    for (const auto& each : cohort.members)
        if (each.durationNs >= bands.slowFromNs)
            finding.costNs += static_cast<double>(each.durationNs - exact.typicalUpToNs);
    return finding;
}

/// Mean durations without the trait and with it.
PerSide<double> meansByTrait(const Cohort& cohort, const std::vector<std::uint32_t>& holders) {
    PerSide<double> sums{};
    for (std::uint32_t at = 0; at < cohort.members.size(); ++at)
        sums[std::ranges::binary_search(holders, at) ? kNext : kBase] +=
            static_cast<double>(cohort.members[at].durationNs);
    return {sums[kBase] / static_cast<double>(cohort.members.size() - holders.size()),
            sums[kNext] / static_cast<double>(holders.size())};
}

std::optional<Candidate> candidateByTrait(const query::Dataset& data, const Cohort& cohort,
                                          double alpha) {
    TraitTable table(data);
    for (const auto& each : cohort.members)
        table.add(cohort.requests->root(each.request), cohort.requests->spansOf(each.request));
    table.finish();
    const auto sorted = sortedDurations(cohort.members);
    std::optional<std::pair<Trait, Bands>> best;
    for (const double quantile : kSlowQuantiles) {
        const auto bands = bandsAt(sorted, quantile);
        if (!bands)
            return std::nullopt;
        using enum TraitTable::Group;
        std::vector<TraitTable::Group> groups;
        groups.reserve(cohort.members.size());
        for (const auto& each : cohort.members)
            groups.push_back(each.durationNs >= bands->slowFromNs      ? Next
                             : each.durationNs <= bands->typicalUpToNs ? Base
                                                                       : Neither);
        const auto traits = table.distinguish(groups, alpha / std::size(kSlowQuantiles));
        if (!traits.empty() && (!best || traits[0].logP < best->first.logP))
            best = {traits[0], *bands};
    }
    if (!best)
        return std::nullopt;
    const auto& [trait, bands] = *best;
    const auto means = meansByTrait(cohort, table.holders(trait));
    if (means[kNext] < kTraitSlowdown * means[kBase])
        return std::nullopt;
    auto finding = findingOnBands(cohort, bands);
    finding.attribute = trait.matcher.key;
    finding.title = fmt::format("{} is slow with {}", cohort.operation, toText(trait.matcher));
    finding.text = fmt::format(
        "{} averages {} with {} and {} without. Of its {} slowest requests {:.0f}% have it, "
        "against {:.0f}% of typical ones.",
        cohort.name(), formatDuration(means[kNext]), toText(trait.matcher),
        formatDuration(means[kBase]), formatCount(trait.next.of), 100 * trait.next.share(),
        100 * trait.base.share());
    return Candidate{std::move(finding), false, matcherSides(cohort.selection(), trait.matcher)};
}

/// Slowness that began at some time, with no deploy to blame.
std::optional<Candidate> candidateByTime(const Cohort& cohort, double alpha) {
    const std::span members(cohort.members);
    std::vector<double> logs;
    for (const auto& each : members)
        logs.push_back(std::log1p(static_cast<double>(each.durationNs)));
    const auto episode = highestStretch(logs);
    // Slowness at the very start is a process warming up.
    if (!episode || episode->first < kLeastRequests ||
        episode->end - episode->first < kLeastRequests)
        return std::nullopt;
    PerSide<Proportion> high;
    for (std::size_t at = 0; at < episode->end; ++at) {
        auto& side = high[at < episode->first ? kBase : kNext];
        side = {side.hits + (logs[at] > episode->threshold ? 1 : 0), side.of + 1};
    }
    const auto before = members.first(episode->first);
    const auto during = members.subspan(episode->first, episode->end - episode->first);
    const auto startNs = during.front().startNs;
    if (logFisher(high[kBase], high[kNext]) > logLevelForStretch(alpha, members.size()) ||
        medianNs(during) < kEpisodeSlowdown * medianNs(before) || startNs == members[0].startNs)
        return std::nullopt;

    const bool ended = members.size() - episode->end >= kLeastRequests;
    const auto when =
        ended ? fmt::format("from {} to {}", clockTime(startNs), clockTime(during.back().startNs))
              : "since " + clockTime(startNs);
    Sides sides{cohort.selection(), cohort.selection(), "before " + clockTime(startNs), when};
    sides.base.toNs = startNs - 1;
    sides.next.fromNs = startNs;
    if (ended)
        sides.next.toNs = during.back().startNs + during.back().durationNs;
    return Candidate{
        {.kind = Finding::Kind::SlowRequests,
         .costNs = (medianNs(during) - medianNs(before)) * static_cast<double>(during.size()),
         .title = fmt::format("{} is slow {}", cohort.operation, when),
         .text = fmt::format(
             "{} is slow {}, with no deploy of its own: the median is {}, where it was {}.",
             cohort.name(), when, formatDuration(medianNs(during)),
             formatDuration(medianNs(before))),
         .service = cohort.scope->service.name,
         .operation = cohort.operation,
         .selection = sides.next,
         .sides = sides}};
}

/// Slow requests whose durations form a separate cluster above the others.
std::optional<Candidate> candidateByTail(const Cohort& cohort) {
    const auto sorted = sortedDurations(cohort.members);
    const auto middle = (sorted.size() - 1) / 2;
    const auto stride = std::max<std::size_t>(sorted.size() / 100, 2);
    const auto jumpAt = [&](std::size_t at) {
        return static_cast<double>(sorted[at]) / static_cast<double>(sorted[at - stride] + 1);
    };
    auto cut = sorted.size() - kMinRequests;
    for (auto at = middle + stride; at < sorted.size() - kMinRequests; ++at)
        cut = jumpAt(at) > jumpAt(cut) ? at : cut;
    const auto slowMedianNs = sorted[(cut + sorted.size()) / 2];
    if (jumpAt(cut) < kLeastJump || slowMedianNs / 2 < sorted[middle] ||
        sorted[cut] <= sorted[middle])
        return std::nullopt;
    auto finding = findingOnBands(cohort, {sorted[middle], sorted[cut]});
    finding.title = fmt::format("{} is sometimes slow", cohort.operation);
    finding.text = fmt::format(
        "{} takes {} at the median, but {} of its {} take about {}. No attribute sets them apart.",
        cohort.name(), formatDuration(static_cast<double>(sorted[middle])),
        formatCount(sorted.end() - std::ranges::lower_bound(sorted, sorted[cut])),
        countOf(std::ssize(sorted), "request"), formatDuration(static_cast<double>(slowMedianNs)));
    return Candidate{std::move(finding), true};
}

/// Adds where the extra time goes. Returns whether that is work which typical requests hardly do.
bool addWhereTimeGoes(Finding& finding, const Diff& diff) {
    const double gapNs = diff.latencyNs->change;
    const auto* operation = slowestOperation(diff);
    const double waitNs = operation ? operation->selfTimeNs.change : 0;
    const double causeNs =
        diff.cause && diff.byRequest ? diff.cause->change * diff.type.nsPerUnit : 0;
    if (causeNs >= gapNs / 5 && (causeNs >= waitNs / 2 || !operation->isCall)) {
        const auto& cause = *diff.cause;
        blame(finding, cause);
        finding.text +=
            fmt::format(" The slow ones spend {} more {} in {}, under {}.", formatDuration(causeNs),
                        measureName(diff.type), cause.label, cause.operation);
        return causeNs >= gapNs / 2 && cause.cost.next >= kOwnKindOfWork * cause.cost.base;
    }
    if (!operation || waitNs < gapNs / 3)
        return false;
    finding.operation = operation->name;
    finding.callee = operation->callee;
    finding.text += fmt::format(" The slow ones spend {} more {}.", formatDuration(waitNs),
                                whereTimeWent(*operation));
    return waitNs >= gapNs / 2 &&
           operation->selfTimeNs.next >= kOwnKindOfWork * operation->selfTimeNs.base;
}

} // namespace

Result<std::vector<Finding>> findSlowRequests(const ExplainContext& context) {
    std::vector<Cohort> cohorts;
    for (const auto& scope : context.services)
        addCohorts(context.data, scope, cohorts);
    const double alpha = kFamilyAlpha / static_cast<double>(2 * cohorts.size() + 1);
    std::vector<Candidate> candidates;
    for (const auto& cohort : cohorts) {
        if (context.stop.stop_requested())
            return cancelled();
        auto candidate = candidateByTrait(context.data, cohort, alpha);
        candidate = candidate ? candidate : candidateByTime(cohort, alpha);
        candidate = candidate ? candidate : candidateByTail(cohort);
        if (candidate)
            candidates.push_back(std::move(*candidate));
    }
    std::ranges::stable_sort(candidates, {},
                             [](const Candidate& each) { return -each.finding.costNs; });

    std::vector<Finding> findings;
    std::size_t bareTails = 0;
    for (auto& [finding, bare, byTrait] : candidates) {
        if (bare && ++bareTails > kMostBareTails)
            continue;
        auto diff = diffIfPossible(context, *finding.sides, {});
        SPANFIRE_TRY(diff);
        if (byTrait && *diff && (*diff)->byRequest && !(*diff)->cause) {
            auto second = diffIfPossible(context, *byTrait, {});
            SPANFIRE_TRY(second);
            if (*second && (*second)->cause) {
                diff = std::move(second);
                finding.sides = byTrait;
            }
        }
        const bool distinct = *diff && (*diff)->latencyNs && (*diff)->latencyNs->change > 0 &&
                              addWhereTimeGoes(finding, **diff);
        if (distinct || !bare)
            findings.push_back(std::move(finding));
    }
    return findings;
}

} // namespace spanfire::analysis
