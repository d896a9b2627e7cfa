#pragma once

#include "model/base/time.h"

#include <compare>
#include <cstdint>
#include <vector>

namespace spanfire::coverage {

/// Unix nanoseconds, with the start and without the end, so that neighbours share no instant.
struct Interval {
    std::int64_t fromNs = 0;
    std::int64_t toNs = 0;

    bool empty() const { return fromNs >= toNs; }
    std::int64_t lengthNs() const { return empty() ? 0 : toNs - fromNs; }
    bool contains(std::int64_t timeNs) const { return fromNs <= timeNs && timeNs < toNs; }
    Interval within(Interval other) const {
        return {std::max(fromNs, other.fromNs), std::min(toNs, other.toNs)};
    }
    bool overlaps(Interval other) const { return !within(other).empty(); }
    /// The smallest interval around this one whose ends are multiples of the step.
    Interval roundedOut(std::int64_t stepNs) const;
    /// In pieces that end at multiples of the step.
    std::vector<Interval> cutEvery(std::int64_t stepNs) const;

    auto operator<=>(const Interval&) const = default;
};

/// A set of instants, as intervals in order that neither overlap nor touch.
class Intervals {
public:
    void add(Interval interval);
    void remove(Interval interval);

    const std::vector<Interval>& all() const { return all_; }
    bool empty() const { return all_.empty(); }
    std::int64_t lengthNs() const;
    /// The parts of `interval` that are in the set, and those that are not.
    std::vector<Interval> partsOf(Interval interval) const;
    std::vector<Interval> gapsIn(Interval interval) const;

private:
    std::vector<Interval> all_;
};

} // namespace spanfire::coverage
