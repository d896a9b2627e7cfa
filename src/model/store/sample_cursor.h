#pragma once

#include "model/store/snapshot.h"

namespace spanfire::store {

/// Reads the rows of a stored profile, so that no query depends on how they are kept.
///
///     for (SampleCursor rows(profile, link); rows.next();)
///         total += rows.value(type);
///
/// It lasts as long as the snapshot.
class SampleCursor {
public:
    /// All rows, sorted by link and then by time.
    explicit SampleCursor(const StoredProfile& stored)
        : rows_(&stored.profile->samples), end_(static_cast<std::uint32_t>(rows_->size())) {}
    /// The rows that carry one link, in order of time.
    SampleCursor(const StoredProfile& stored, std::uint32_t link)
        : rows_(&stored.profile->samples), first_((*stored.linkRows)[link]), row_(first_ - 1),
          end_((*stored.linkRows)[link + 1]) {}

    std::uint32_t size() const { return end_ - first_; }
    /// False if no row of the profile has a time of its own.
    bool hasTimes() const { return !rows_->timeNs.empty(); }

    /// Moves to the first row, and then to the next. False after the last.
    bool next() { return ++row_ < end_; }
    /// Moves to a row by its `row()`. Rising rows are the cheapest to read.
    SampleCursor& seek(std::uint32_t row) {
        row_ = row;
        return *this;
    }

    /// Its number within the profile.
    std::uint32_t row() const { return row_; }
    data::StackId stack() const { return rows_->stack[row_]; }
    data::AttributesId labels() const { return rows_->attributes[row_]; }
    std::uint32_t link() const { return rows_->link[row_]; }
    /// Zero if it has none.
    std::int64_t timeNs() const { return rows_->timeOf(row_); }
    std::int64_t value(std::size_t type) const { return rows_->values[type][row_]; }

    /// For prefetching: the stack of a later row of the profile, or the empty one.
    data::StackId stackAhead(std::uint32_t rows) const {
        return row_ + rows < rows_->size() ? rows_->stack[row_ + rows] : data::StackId{};
    }

private:
    const data::Samples* rows_;
    std::uint32_t first_ = 0;
    std::uint32_t row_ = first_ - 1; ///< Wraps, so that `next` comes to the first.
    std::uint32_t end_;
};

} // namespace spanfire::store
