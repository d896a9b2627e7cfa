#pragma once

#include "model/formats/timeline/timeline.h"

namespace spanfire::formats::timeline {

/// Moves the track's edges to its slices. An end closes the innermost open slice, of its name if it
/// has one. Returns the number of ends that found none.
std::int64_t pairEdges(Track& track, data::DictionaryBuilder& builder);

/// Both sets in one. Where they share a key, the second decides.
data::AttributesId merged(data::DictionaryBuilder& builder, data::AttributesId first,
                          data::AttributesId second);

/// The slices of one track as a forest. A slice that starts inside another and ends after it
/// cannot be part of that forest, and is left as a leaf that holds no time.
class Nesting {
public:
    static constexpr std::size_t kNone = SIZE_MAX;

    /// Sorts the slices, which must all have an end, so that parents come first.
    explicit Nesting(std::vector<Slice>& slices);

    std::size_t parentOf(std::size_t slice) const { return parents_[slice]; }
    const std::vector<std::size_t>& overlapping() const { return overlapping_; }
    /// The innermost slice that has started at this time and has not ended.
    std::size_t sliceAt(std::int64_t timeNs) const;

private:
    struct Change {
        std::int64_t timeNs;
        std::size_t innermost;
    };

    std::vector<std::size_t> parents_;
    std::vector<std::size_t> overlapping_;
    std::vector<Change> changes_; ///< In the order of time.
};

} // namespace spanfire::formats::timeline
