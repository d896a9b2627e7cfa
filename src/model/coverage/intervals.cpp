#include "model/coverage/intervals.h"

#include <algorithm>

namespace spanfire::coverage {
namespace {

std::int64_t roundedDown(std::int64_t timeNs, std::int64_t stepNs) {
    return timeNs - (timeNs % stepNs + stepNs) % stepNs;
}

} // namespace

Interval Interval::roundedOut(std::int64_t stepNs) const {
    return {roundedDown(fromNs, stepNs), roundedDown(toNs + stepNs - 1, stepNs)};
}

std::vector<Interval> Interval::cutEvery(std::int64_t stepNs) const {
    std::vector<Interval> pieces;
    for (auto startNs = fromNs; startNs < toNs; startNs = pieces.back().toNs)
        pieces.push_back({startNs, std::min(toNs, roundedDown(startNs, stepNs) + stepNs)});
    return pieces;
}

void Intervals::add(Interval interval) {
    if (interval.empty())
        return;
    const auto first = std::ranges::lower_bound(all_, interval.fromNs, {}, &Interval::toNs);
    auto last = first;
    for (; last != all_.end() && last->fromNs <= interval.toNs; ++last)
        interval = {std::min(interval.fromNs, last->fromNs), std::max(interval.toNs, last->toNs)};
    all_.insert(all_.erase(first, last), interval);
}

void Intervals::remove(Interval interval) {
    if (interval.empty())
        return;
    std::vector<Interval> kept;
    for (const auto& each : all_)
        for (const Interval part : {Interval{each.fromNs, std::min(each.toNs, interval.fromNs)},
                                    Interval{std::max(each.fromNs, interval.toNs), each.toNs}})
            if (!part.empty())
                kept.push_back(part);
    all_ = std::move(kept);
}

std::int64_t Intervals::lengthNs() const {
    std::int64_t lengthNs = 0;
    for (const auto& each : all_)
        lengthNs += each.lengthNs();
    return lengthNs;
}

std::vector<Interval> Intervals::partsOf(Interval interval) const {
    std::vector<Interval> parts;
    for (auto at = std::ranges::upper_bound(all_, interval.fromNs, {}, &Interval::toNs);
         at != all_.end() && at->overlaps(interval); ++at)
        parts.push_back(at->within(interval));
    return parts;
}

std::vector<Interval> Intervals::gapsIn(Interval interval) const {
    std::vector<Interval> gaps;
    for (const auto& part : partsOf(interval)) {
        if (interval.fromNs < part.fromNs)
            gaps.push_back({interval.fromNs, part.fromNs});
        interval.fromNs = part.toNs;
    }
    if (!interval.empty())
        gaps.push_back(interval);
    return gaps;
}

} // namespace spanfire::coverage
