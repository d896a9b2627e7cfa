#include "model/query/samples/samples.h"

#include "model/query/samples/combination.h"
#include "model/query/samples/sample_scan.h"
#include "model/query/samples/stack_folder.h"
#include "model/query/selection/picking.h"
#include "model/query/selection/time_windows.h"

#include <functional>

namespace spanfire::query {
namespace {

/// One pass over runs, which must come in order of profile.
class Scan {
public:
    Scan(const Dataset& data, const TypeEntry& type, const Selection& selection,
         const SampleOptions& options, Filter filter, StackFolder folder, std::stop_token stop)
        : data_(data), links_(data.links()), options_(options), stop_(std::move(stop)),
          filter_(std::move(filter)), folder_(std::move(folder)),
          combination_(data, type, selection, filter_) {
        set_.type = &type;
        if (selection.hasTimeRange() && !selection.hasBand())
            range_ = selection.timeRange();
    }

    void keepOnly(TimeWindows windows) {
        windows_.emplace(std::move(windows));
        set_.approximate = true;
    }

    void keepZeros() { keepsZeros_ = true; }

    void addAll() {
        for (const auto& column : set_.type->columns)
            for (std::uint32_t link = 0; link < data_.profile(column.profile).links.size(); ++link)
                add({column.profile, link});
    }

    void add(Run run) {
        if (stop_.stop_requested())
            return;
        const auto& stored = data_.snapshot().profiles[run.profile];
        if (stored.profile.get() != profile_)
            enterProfile(run.profile);
        SampleGroup group{.run = run,
                          .span = links_.spanOf(run),
                          .resource = links_.resourceOf(run),
                          .first = set_.samples.size()};
        if (term_.sign == 0 || (windows_ && !windows_->enterResource(group.resource)))
            return;
        filter_.enterRun(
            {stored.sources, profile_->attributes, profile_->scope, group.resource, group.span});
        if (!addRows(group, (*stored.linkRows)[run.link], (*stored.linkRows)[run.link + 1]))
            return;
        group.count = set_.samples.size() - group.first;
        set_.groups.push_back(group);
        if (profiles_.empty() || profiles_.back() != run.profile)
            profiles_.push_back(run.profile);
    }

    Result<SampleSet> finish() {
        if (stop_.stop_requested())
            return cancelled();
        if (!options_.functions || !sumWithoutTree(*options_.functions)) {
            auto folded = std::move(folder_).finish(stop_);
            SPANFIRE_TRY(folded);
            set_.tree = std::move(folded->tree);
            for (auto& sample : set_.samples)
                sample.node = folded->leaves[sample.node];
            if (options_.functions)
                set_.functions = functionRows(set_.tree, data_.frames(), *options_.functions);
        }
        set_.kind = combination_.kindOf(profiles_);
        set_.combination = combination_.describe(profiles_);
        return std::move(set_);
    }

private:
    /// Declines a few stacks of a large dictionary, for which a tree of their own is quicker.
    bool sumWithoutTree(Rank rank) {
        constexpr std::size_t kMostNodesPerStack = 128;
        const auto costs = folder_.unchangedStacks();
        if (!costs ||
            costs->size() * kMostNodesPerStack < data_.dictionary().count<data::StackId>())
            return false;
        set_.functions = ranked(sumByFunction(data_, *costs), data_.frames(), rank);
        for (const auto& each : *costs)
            set_.tree.total[0] += each.cost;
        set_.tree.self = set_.tree.total;
        return true;
    }

    void enterProfile(std::uint32_t at) {
        profile_ = &data_.profile(at);
        facts_ = &data_.types().facts(at);
        term_ = combination_.termOf(at);
        folder_.enterProfile(*profile_);
    }

    /// A row with no time of its own takes its span's start, or else its profile's whole window.
    bool isInTime(std::uint32_t row, SpanIndex span) {
        const auto timeNs = profile_->samples.timeOf(row);
        const auto time = timeNs != 0 ? TimeRange{timeNs, timeNs} : facts_->time;
        if (windows_ && !windows_->overlaps(time, profile_->samples.attributes[row]))
            return false;
        if (!range_ || term_.isReading)
            return true;
        return timeNs == 0 && span != kNoSpan ? range_->contains(data_.spans()[span].startNs)
                                              : range_->overlaps(time);
    }

    bool addRows(SampleGroup& group, std::uint32_t first, std::uint32_t end) {
        constexpr std::uint32_t kRowsAhead = 8;
        const auto& rows = profile_->samples;
        const auto& values = rows.values[term_.column->index];
        const auto* counts = facts_->countColumn ? &rows.values[*facts_->countColumn] : nullptr;
        const bool checksTime = range_ || windows_;
        bool added = false;
        for (auto row = first; row < end; ++row) {
            if (row % 65536 == 0 && stop_.stop_requested())
                break;
            if ((values[row] == 0 && !keepsZeros_) || !filter_.acceptsRow(rows.attributes[row]) ||
                (checksTime && !isInTime(row, group.span)) || !folder_.keeps(rows.stack[row]))
                continue;
            Cost cost{values[row], counts ? std::max<std::int64_t>((*counts)[row], 1) : 1};
            if (term_.sign < 0)
                cost = {wrappingAdd(~cost.value, 1), 0};
            if (options_.buildTree && row + 2 * kRowsAhead < rows.size())
                folder_.prefetch(rows.stack[row + kRowsAhead], rows.stack[row + 2 * kRowsAhead]);
            const auto tally =
                folder_.add(options_.buildTree ? rows.stack[row] : data::StackId{}, cost);
            group.cost += cost;
            if (options_.keepSamples)
                set_.samples.push_back({row, tally, cost}); // `finish` makes a node of it.
            added = true;
        }
        return added;
    }

    const Dataset& data_;
    const Links& links_;
    SampleOptions options_;
    std::stop_token stop_;
    Filter filter_;
    StackFolder folder_;
    Combination combination_;
    std::optional<TimeRange> range_;
    std::optional<TimeWindows> windows_;
    bool keepsZeros_ = false;

    const data::Profile* profile_ = nullptr;
    const ProfileFacts* facts_ = nullptr;
    Combination::Term term_;

    SampleSet set_;
    std::vector<std::uint32_t> profiles_; ///< Those that gave a sample.
};

Result<SampleSet> scanWith(const Dataset& data, const Selection& selection,
                           const SampleOptions& options, std::stop_token stop,
                           const std::function<Result<void>(Scan&)>& feed) {
    const auto type = data.types().find(selection.type);
    SPANFIRE_TRY(type);
    if (!*type)
        return SampleSet{};
    auto filter = Filter::compile(data, selection.where);
    SPANFIRE_TRY(filter);
    auto folder = StackFolder::create(data, selection, options.foldRecursion);
    SPANFIRE_TRY(folder);
    Scan scan(data, **type, selection, options, std::move(*filter), std::move(*folder), stop);
    return feed(scan).and_then([&] { return scan.finish(); });
}

Result<void> addSelected(Scan& scan, const Dataset& data, const Selection& selection) {
    if (selection.picksSpans() && !selection.byTime)
        return pickRuns(data, selection).map([&](const auto& runs) {
            for (const auto run : runs)
                scan.add(run);
        });
    if (selection.picksSpans()) {
        const auto picked = pickSpans(data, selection);
        SPANFIRE_TRY(picked);
        scan.keepOnly(TimeWindows(data, *picked));
    }
    scan.addAll();
    return {};
}

} // namespace

Result<SampleSet> selectSamples(const Dataset& data, const Selection& selection,
                                const SampleOptions& options, std::stop_token stop) {
    return scanWith(data, selection, options, stop,
                    [&](Scan& scan) { return addSelected(scan, data, selection); });
}

Result<SampleSet> selectRows(const Dataset& data, const Selection& selection,
                             std::stop_token stop) {
    return scanWith(data, selection, {.keepSamples = true, .buildTree = false}, stop,
                    [&](Scan& scan) {
                        scan.keepZeros();
                        return addSelected(scan, data, selection);
                    });
}

Result<SampleSet> selectSamplesOf(const Dataset& data, const Selection& selection,
                                  std::span<const Run> runs, const SampleOptions& options,
                                  std::stop_token stop) {
    return scanWith(data, selection, options, stop, [&](Scan& scan) {
        for (const auto run : runs)
            scan.add(run);
        return Result<void>();
    });
}

std::int64_t sampleTimeNs(const Dataset& data, const SampleGroup& group, const Sample& sample) {
    const auto ownNs = data.profile(group.run.profile).samples.timeOf(sample.row);
    if (isDate(ownNs))
        return ownNs;
    if (group.span != kNoSpan && isDate(data.spans()[group.span].startNs))
        return data.spans()[group.span].startNs;
    const auto& window = data.types().facts(group.run.profile).time;
    return window.empty() ? 0 : window.firstNs;
}

} // namespace spanfire::query
