#include "model/layout/thread_tracks.h"

#include "model/base/memo.h"
#include "model/layout/thread_identity.h"
#include "model/query/selection/time_windows.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spanfire::layout {
namespace {

constexpr std::size_t kMostSpanLanes = 12;
/// A sample that comes within this many lengths of the one before is only late: timers jitter.
constexpr double kLateness = 1.5;
constexpr double kLongestSampleNs = 1e17;
constexpr std::int64_t kLatestNs = 9'000'000'000 * kSecondNs; ///< Leaves room for that length.
constexpr double kLoneSampleNs = 1e6;

struct TakenSample {
    std::int64_t timeNs = 0;
    const query::Sample* sample = nullptr;
};

struct CollectedThread {
    ThreadTrack track;
    data::ResourceId resource{};
    std::vector<TakenSample> taken;
    std::vector<query::SpanIndex> spans;
};

/// Sorts samples into threads.
class ThreadCollector {
public:
    explicit ThreadCollector(const query::Dataset& data) : data_(data) {}

    void enterGroup(const query::SampleGroup& group) {
        const auto profile = group.run.profile;
        const auto [known, isNew] = processOf_.try_emplace({group.resource, profile});
        if (isNew) {
            auto name = processNameOf(data_, group.resource, profile);
            known->second =
                &processes_.try_emplace(name.text, Process{name, group.resource}).first->second;
        }
        process_ = known->second;
    }

    CollectedThread& threadOf(data::AttributesId labels) {
        auto& [process, thread] = latest_[raw(labels)];
        if (process != process_) {
            process = process_;
            thread = findOrAdd(threadLabelsIn(data_.dictionary(), labels));
        }
        return threads_[thread];
    }

    std::vector<CollectedThread> take() && { return std::move(threads_); }

private:
    struct Process {
        ProcessName name;
        data::ResourceId resource{};
    };

    std::size_t findOrAdd(const ThreadLabels& labels) {
        const auto& own = labels.id.value.empty() ? labels.name : labels.id;
        const auto key =
            fmt::format("{}\n{}\n{}", process_->name.text, labels.processId.value, own.value);
        const auto [known, isNew] = positions_.try_emplace(key, threads_.size());
        if (isNew) {
            ThreadTrack track{.process = process_->name.text,
                              .id = labels.id.value,
                              .identity = hashBytes(key),
                              .filter = process_->name.filter};
            for (const auto* part : {&labels.processId, &own})
                if (!part->value.empty())
                    track.filter.push_back({.key = part->key, .value = part->value});
            if (!labels.processId.value.empty())
                track.process += ", process " + labels.processId.value;
            threads_.push_back({std::move(track), process_->resource});
        }
        // A thread may be renamed, as by exec. The name that is met last holds.
        if (!labels.name.value.empty())
            threads_[known->second].track.name = labels.name.value;
        return known->second;
    }

    const query::Dataset& data_;
    std::map<std::string, Process> processes_;
    std::map<std::pair<data::ResourceId, std::uint32_t>, const Process*> processOf_;
    const Process* process_ = nullptr;
    Memo<std::pair<const Process*, std::size_t>> latest_; ///< By labels.
    std::map<std::string, std::size_t> positions_;
    std::vector<CollectedThread> threads_;
};

/// V8 samples an event loop that waits too, and gives those samples this one frame.
bool isIdleSample(const query::CallTree& tree, const query::Frames& frames, query::Node leaf) {
    return tree.parent[leaf] == 0 && frames.name(tree.frame[leaf]) == "(idle)";
}

std::vector<CollectedThread> collectThreads(const query::Dataset& data, const query::SampleSet& set,
                                            query::Cost& untimed, const std::stop_token& stop) {
    const bool hasDates = std::ranges::any_of(set.groups, [&](const query::SampleGroup& group) {
        const auto& facts = data.types().facts(group.run.profile);
        return facts.timed && facts.undatedTime.empty();
    });
    ThreadCollector collector(data);
    for (const auto& group : set.groups) {
        if (stop.stop_requested())
            break;
        collector.enterGroup(group);
        auto rows = data.rowsOf(group.run);
        for (const auto& sample : set.samplesOf(group)) {
            const auto timeNs = rows.seek(sample.row).timeNs();
            if (timeNs <= 0 || timeNs > kLatestNs || isDate(timeNs) != hasDates) {
                untimed += sample.cost;
            } else if (!isIdleSample(set.tree, data.frames(), sample.node)) {
                auto& thread = collector.threadOf(rows.labels());
                thread.taken.push_back({timeNs, &sample});
                if (group.span != query::kNoSpan &&
                    (thread.spans.empty() || thread.spans.back() != group.span))
                    thread.spans.push_back(group.span);
            }
        }
    }
    auto threads = std::move(collector).take();
    for (auto& thread : threads)
        std::ranges::stable_sort(thread.taken, {}, &TakenSample::timeNs);
    return threads;
}

double medianOr(std::vector<double> values, double fallback) {
    if (values.empty())
        return fallback;
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

double usualIntervalNs(const std::vector<CollectedThread>& threads) {
    std::vector<double> intervals;
    for (const auto& thread : threads)
        for (std::size_t at = 1; at < thread.taken.size(); ++at)
            if (const auto ns = thread.taken[at].timeNs - thread.taken[at - 1].timeNs; ns > 0)
                intervals.push_back(static_cast<double>(ns));
    return medianOr(std::move(intervals), kLoneSampleNs);
}

/// Gives each sample its stretch of time. Samples of one instant share theirs equally.
template <class LengthOf>
void placeSamples(CollectedThread& thread, const ThreadChart& chart, const LengthOf& lengthNsOf) {
    auto& track = thread.track;
    track.samples.reserve(thread.taken.size());
    track.costs.reserve(thread.taken.size() + 1);
    track.costs.emplace_back();
    for (auto first = thread.taken.begin(); first != thread.taken.end();) {
        const auto timeNs = first->timeNs;
        auto next = first;
        double lengthNs = 1;
        for (; next != thread.taken.end() && next->timeNs == timeNs; ++next)
            lengthNs = std::max(lengthNs, std::min(lengthNsOf(*next->sample), kLongestSampleNs));
        auto roomNs = static_cast<std::int64_t>(lengthNs);
        if (next != thread.taken.end() &&
            static_cast<double>(next->timeNs - timeNs) <= kLateness * lengthNs)
            roomNs = next->timeNs - timeNs;
        const auto shareNs = roomNs / (next - first);
        for (auto startNs = timeNs; first != next; ++first, startNs += shareNs) {
            TimedSample placed{timeNs, startNs,
                               first + 1 == next ? timeNs + roomNs : startNs + shareNs,
                               first->sample->node};
            if (!track.samples.empty() && track.samples.back().endNs == startNs)
                placed.continued = chart.sharedDepth(track.samples.back().node, placed.node);
            track.depth = std::max(track.depth, chart.depths[placed.node]);
            track.samples.push_back(placed);
            track.costs.push_back(track.costs.back());
            track.costs.back() += first->sample->cost;
        }
    }
    thread.taken = {};
}

double busyRateOf(const std::vector<CollectedThread>& threads) {
    std::vector<double> rates;
    for (const auto& thread : threads)
        for (std::size_t at = 0; const auto& sample : thread.track.samples) {
            const auto cost = costBetween(thread.track.costs[at], thread.track.costs[at + 1]);
            ++at;
            if (cost.value != 0 && sample.endNs > sample.startNs)
                rates.push_back(std::abs(static_cast<double>(cost.value)) /
                                static_cast<double>(sample.endNs - sample.startNs));
        }
    return medianOr(std::move(rates), 1);
}

/// Adds the spans whose attributes name one of the threads, as those of Java's agent do.
void addSpansThatNameThreads(const query::Dataset& data, std::vector<CollectedThread>& threads,
                             const TimeRange& time) {
    std::multimap<std::string, CollectedThread*> byId;
    std::multimap<std::string, CollectedThread*> byName;
    for (auto& thread : threads) {
        if (!thread.track.id.empty())
            byId.emplace(thread.track.id, &thread);
        if (!thread.track.name.empty())
            byName.emplace(thread.track.name, &thread);
    }
    if (byId.empty() && byName.empty())
        return;
    const auto& dictionary = data.dictionary();
    for (const auto index : data.spans().all()) {
        const auto& span = data.spans()[index];
        if (!time.overlaps({span.startNs, span.startNs + span.durationNs()}))
            continue;
        const auto labels = threadLabelsIn(dictionary, span.attributes);
        const auto [first, end] = byId.empty() || labels.id.value.empty()
                                      ? byName.equal_range(labels.name.value)
                                      : byId.equal_range(labels.id.value);
        for (auto at = first; at != end; ++at)
            if (query::mayBeSameProcess(dictionary, at->second->resource, span.resource))
                at->second->spans.push_back(index);
    }
}

/// Each span takes the first lane that is free, so one that encloses another lies above it.
void packSpans(const query::SpanTree& tree, CollectedThread& thread, bool hasDates) {
    std::ranges::sort(thread.spans, {}, [&](query::SpanIndex span) {
        return std::tuple(tree[span].startNs, -tree[span].durationNs(), tree.position(span));
    });
    thread.spans.erase(std::unique(thread.spans.begin(), thread.spans.end()), thread.spans.end());
    auto& lanes = thread.track.lanes;
    for (const auto index : thread.spans) {
        const auto startNs = tree[index].startNs;
        if (!hasDates || !isDate(startNs))
            continue;
        const TrackSpan span{startNs, startNs + tree[index].durationNs(), index};
        const auto free = std::ranges::find_if(
            lanes, [&](const auto& lane) { return lane.back().endNs <= startNs; });
        if (free != lanes.end())
            free->push_back(span);
        else if (lanes.size() < kMostSpanLanes)
            lanes.push_back({span});
        else
            ++thread.track.spansLeftOut;
    }
}

void markNamesakes(std::vector<ThreadTrack>& tracks) {
    std::map<std::pair<std::string_view, std::string_view>, int> counts;
    for (const auto& track : tracks)
        ++counts[{track.process, track.name}];
    for (auto& track : tracks)
        track.sharesName = counts[{track.process, track.name}] > 1;
}

/// Drops from the tracks' filters what all of them share, since that would only add a chip.
void dropSharedMatchers(std::vector<ThreadTrack>& tracks) {
    auto shared = tracks.front().filter;
    for (const auto& track : tracks)
        std::erase_if(shared, [&](const query::Matcher& matcher) {
            return std::ranges::count(track.filter, matcher) == 0;
        });
    for (auto& track : tracks)
        std::erase_if(track.filter, [&](const query::Matcher& matcher) {
            return std::ranges::count(shared, matcher) > 0;
        });
}

} // namespace

query::Cost costBetween(const query::Cost& from, const query::Cost& to) {
    const auto minus = [](std::int64_t a, std::int64_t b) {
        return query::wrappingAdd(query::wrappingAdd(a, ~b), 1);
    };
    return {minus(to.value, from.value), minus(to.samples, from.samples)};
}

std::uint32_t ThreadChart::sharedDepth(query::Node one, query::Node other) const {
    while (one != other) {
        auto& deeper = depths[one] >= depths[other] ? one : other;
        deeper = tree->parent[deeper];
    }
    return depths[one];
}

query::Cost ThreadTrack::costDuring(const TimeRange& time) const {
    if (time.empty())
        return {};
    const auto first = std::ranges::lower_bound(samples, time.firstNs, {}, &TimedSample::takenNs);
    const auto end = std::ranges::upper_bound(samples, time.lastNs, {}, &TimedSample::takenNs);
    return costBetween(costs[first - samples.begin()], costs[end - samples.begin()]);
}

Result<ThreadChart> threadChart(const query::Dataset& data,
                                const std::shared_ptr<const query::SampleSet>& samples,
                                bool wholeSpans, std::stop_token stop) {
    ThreadChart chart{.tree = {samples, &samples->tree}};
    auto threads = collectThreads(data, *samples, chart.untimed, stop);
    if (stop.stop_requested())
        return cancelled();
    if (threads.empty())
        return chart;
    chart.depths.resize(chart.tree->size());
    for (query::Node node = 1; node < chart.tree->size(); ++node)
        chart.depths[node] = chart.depths[chart.tree->parent[node]] + 1;

    const double nsPerUnit = samples->type->nsPerUnit;
    const double intervalNs = nsPerUnit > 0 ? 0 : usualIntervalNs(threads);
    for (auto& thread : threads) {
        if (stop.stop_requested())
            return cancelled();
        placeSamples(thread, chart, [&](const query::Sample& sample) {
            return intervalNs + std::abs(static_cast<double>(sample.cost.value)) * nsPerUnit;
        });
        chart.time.include(
            {thread.track.samples.front().startNs, thread.track.samples.back().endNs});
    }
    chart.busyRate = busyRateOf(threads);
    addSpansThatNameThreads(data, threads, chart.time);
    for (auto& thread : threads) {
        packSpans(data.spans(), thread, isDate(chart.time.firstNs));
        auto& track = chart.tracks.emplace_back(std::move(thread.track));
        for (const auto& lane : track.lanes)
            if (wholeSpans)
                chart.time.include({lane.front().startNs, lane.back().endNs});
        if (track.name.empty())
            track.name = track.id.empty() ? std::exchange(track.process, {}) : "Thread " + track.id;
    }
    std::ranges::sort(chart.tracks, {}, [](const ThreadTrack& track) {
        return std::tuple(-std::abs(static_cast<double>(track.costs.back().value)),
                          std::string_view(track.name), track.identity);
    });
    markNamesakes(chart.tracks);
    dropSharedMatchers(chart.tracks);
    return chart;
}

} // namespace spanfire::layout
