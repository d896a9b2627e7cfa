#include "model/layout/flame_chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace spanfire::layout {
namespace {

/// From an item, the one after those that begin in its pixel. A wide item is never passed over,
/// and only the last to begin in the pixel can be wide.
template <class Iterator>
Iterator afterPixelOf(Iterator first, Iterator end, std::int64_t pixelNs) {
    const auto isWide = [&](Iterator at) { return at->endNs - at->startNs >= pixelNs; };
    if (isWide(first))
        return first + 1;
    const auto next = std::partition_point(
        first + 1, end, [&](const auto& item) { return item.startNs - first->startNs < pixelNs; });
    return isWide(next - 1) ? next - 1 : next;
}

/// Of a few samples spread over these, the one whose stack has most in common with the others. A
/// stray sample, such as one of a garbage collector, then does not cut a long call in two.
const TimedSample& typicalOf(const ThreadChart& chart, std::span<const TimedSample> samples) {
    constexpr std::size_t kMostVoters = 5;
    const auto count = std::min(samples.size(), kMostVoters);
    const auto voter = [&](std::size_t at) -> const TimedSample& {
        return samples[(2 * at + 1) * samples.size() / (2 * count)];
    };
    std::array<std::uint64_t, kMostVoters> scores{};
    for (std::size_t one = 0; one < count; ++one)
        for (auto other = one + 1; other < count; ++other) {
            const auto shared = chart.sharedDepth(voter(one).node, voter(other).node);
            scores[one] += shared;
            scores[other] += shared;
        }
    return voter(std::ranges::max_element(scores) - scores.begin());
}

std::int64_t wholePixelNs(const TimeScale& scale) {
    return std::max<std::int64_t>(std::llround(scale.pixelNs), 1);
}

} // namespace

std::vector<ChartBox> chartBoxes(const ThreadChart& chart, const ThreadTrack& track,
                                 const TimeScale& scale, std::uint32_t firstRow,
                                 std::uint32_t lastRow) {
    const auto& samples = track.samples;
    const auto& parents = chart.tree->parent;
    const auto pixelNs = wholePixelNs(scale);
    std::vector<ChartBox> boxes;
    constexpr auto kNone = std::numeric_limits<std::size_t>::max();
    std::vector<std::size_t> latest(lastRow - firstRow + 1, kNone); // By row, in `boxes`.
    std::int64_t previousEndNs = 0;
    auto at = std::ranges::upper_bound(samples, scale.time.firstNs, {}, &TimedSample::endNs);
    while (at != samples.end() && at->startNs <= scale.time.lastNs) {
        const auto next = afterPixelOf(at, samples.end(), pixelNs);
        const auto* shown = &typicalOf(chart, {at, next});
        const auto endNs = (next - 1)->endNs;
        const bool followsOn = at->startNs - previousEndNs < pixelNs;
        for (auto node = shown->node; chart.depths[node] > firstRow; node = parents[node]) {
            const auto row = chart.depths[node] - 1;
            if (row > lastRow)
                continue;
            auto& open = latest[row - firstRow];
            if (followsOn && open != kNone && boxes[open].node == node &&
                boxes[open].endNs == previousEndNs) {
                boxes[open].endNs = endNs;
            } else {
                open = boxes.size();
                boxes.push_back({at->startNs, endNs, node, row,
                                 static_cast<std::uint32_t>(shown - samples.data())});
            }
        }
        previousEndNs = endNs;
        at = next;
    }
    return boxes;
}

ChartRun runAround(const ThreadTrack& track, std::uint32_t sample, std::uint32_t row) {
    const auto& samples = track.samples;
    std::size_t first = sample;
    while (samples[first].continued > row)
        --first;
    std::size_t end = sample + 1;
    while (end < samples.size() && samples[end].continued > row)
        ++end;
    return {{samples[first].startNs, samples[end - 1].endNs},
            costBetween(track.costs[first], track.costs[end])};
}

std::vector<double> ratesOverTime(const ThreadTrack& track, const RunningCosts& costs,
                                  const TimeRange& time, std::size_t count) {
    const auto& samples = track.samples;
    // The samples that have ended by a time, and the part of the one that is under way.
    struct Progress {
        std::size_t ended = 0;
        double part = 0;
    };
    const auto progressAt = [&](std::int64_t timeNs, std::size_t ended) {
        if (ended < samples.size() && samples[ended].endNs <= timeNs)
            ended = std::ranges::upper_bound(samples.begin() + static_cast<std::ptrdiff_t>(ended),
                                             samples.end(), timeNs, {}, &TimedSample::endNs) -
                    samples.begin();
        if (ended == samples.size() || samples[ended].startNs >= timeNs)
            return Progress{ended};
        const auto& sample = samples[ended];
        return Progress{ended,
                        static_cast<double>(costBetween(costs[ended], costs[ended + 1]).value) *
                            static_cast<double>(timeNs - sample.startNs) /
                            static_cast<double>(sample.endNs - sample.startNs)};
    };
    const double partNs = static_cast<double>(time.lengthNs()) / static_cast<double>(count);
    std::vector<double> rates(count);
    auto before = progressAt(time.firstNs, 0);
    for (std::size_t at = 0; at < count && partNs > 0; ++at) {
        const auto after = progressAt(
            time.firstNs + std::llround(partNs * static_cast<double>(at + 1)), before.ended);
        const auto whole = costBetween(costs[before.ended], costs[after.ended]).value;
        rates[at] = std::abs(static_cast<double>(whole) + after.part - before.part) / partNs;
        before = after;
    }
    return rates;
}

std::vector<LanePiece> lanePieces(const std::vector<TrackSpan>& lane, const TimeScale& scale) {
    std::vector<LanePiece> pieces;
    auto at = std::ranges::lower_bound(lane, scale.time.firstNs, {}, &TrackSpan::endNs);
    while (at != lane.end() && at->startNs <= scale.time.lastNs) {
        const auto next = afterPixelOf(at, lane.end(), wholePixelNs(scale));
        pieces.push_back({{at->startNs, (next - 1)->endNs, at->span}, next - at > 1});
        at = next;
    }
    return pieces;
}

Result<ChartMarks> markFunctions(const ThreadChart& chart, const query::Frames& frames,
                                 const std::function<bool(query::FrameId)>& isWanted,
                                 std::stop_token stop) {
    const auto& tree = *chart.tree;
    ChartMarks marks{.frames = std::vector<bool>(frames.size())};
    std::vector<bool> tested(frames.size());
    std::vector<bool> under(tree.size());
    for (query::Node node = 1; node < tree.size(); ++node) {
        const auto frame = tree.frame[node];
        if (!tested[raw(frame)])
            marks.frames[raw(frame)] = isWanted(frame);
        tested[raw(frame)] = true;
        under[node] = under[tree.parent[node]] || marks.frames[raw(frame)];
    }
    for (const auto& track : chart.tracks) {
        if (stop.stop_requested())
            return cancelled();
        auto& costs = marks.tracks.emplace_back(track.costs.size());
        for (std::size_t at = 0; at < track.samples.size(); ++at) {
            costs[at + 1] = costs[at];
            if (under[track.samples[at].node])
                costs[at + 1] += costBetween(track.costs[at], track.costs[at + 1]);
        }
        marks.cost += costs.back();
    }
    return marks;
}

} // namespace spanfire::layout
