#pragma once

#include "model/store/sample_chunks.h"
#include "model/store/snapshot.h"

#include <array>

namespace spanfire::store {

/// Reads the rows of a stored profile, so that no query depends on how they are kept.
///
///     for (SampleCursor rows(snapshot, profile, link); rows.next();)
///         total += rows.value(type);
///
/// Only the columns that are asked for are read from the file, which throws `Failure` if it cannot
/// be done. A cursor lasts as long as the snapshot.
class SampleCursor {
public:
    /// All rows, sorted by link and then by time.
    SampleCursor(const Snapshot& snapshot, std::uint32_t profile)
        : snapshot_(&snapshot), stored_(&snapshot.profiles[profile]),
          end_(stored_->linkRows.back()) {}
    SampleCursor(const Snapshot& snapshot, std::uint32_t profile, std::uint32_t link)
        : SampleCursor(snapshot, profile) {
        restrictTo(link);
    }

    /// Starts over with the rows that carry one link, in order of time. For one link after another
    /// this is quicker than a new cursor.
    SampleCursor& restrictTo(std::uint32_t link) {
        first_ = stored_->linkRows[link];
        row_ = first_ - 1;
        end_ = stored_->linkRows[link + 1];
        return *this;
    }

    std::uint32_t size() const { return end_ - first_; }

    /// Moves to the first row, and then to the next. False after the last.
    bool next() { return ++row_ < end_; }
    /// Moves to a row by its `row()`. Rising rows are the cheapest to read.
    SampleCursor& seek(std::uint32_t row) {
        row_ = row;
        return *this;
    }

    /// Its number within the profile.
    std::uint32_t row() const { return row_; }
    data::StackId stack() const { return data::StackId{held(SampleColumn::Stacks).ids[place()]}; }
    data::AttributesId labels() const {
        return data::AttributesId{held(SampleColumn::Labels).ids[place()]};
    }
    std::uint32_t link() const;
    bool hasTimes() const { return stored_->profile->summary.hasTimeColumn; }
    /// Zero if it has none.
    std::int64_t timeNs() const {
        return hasTimes() ? held(SampleColumn::Times).numbers[place()] : 0;
    }
    std::int64_t value(std::size_t type) const {
        const auto& values = held(SampleColumn::Values);
        return values.numbers[type * values.rows + place()];
    }

    /// For prefetching: the stack of a later row of the profile, or the empty one.
    data::StackId stackAhead(std::uint32_t rows) const {
        const auto& stacks = held(SampleColumn::Stacks);
        return data::StackId{place() + rows < stacks.rows ? stacks.ids[place() + rows] : 0};
    }

private:
    /// One chunk of a column.
    struct Held {
        std::uint32_t chunk = ~0U;
        std::size_t rows = 0;
        const std::uint32_t* ids = nullptr;
        const std::int64_t* numbers = nullptr;
        std::shared_ptr<const DecodedColumn> owner;
    };

    std::size_t place() const { return row_ % kChunkRows; }
    const Held& held(SampleColumn column) const {
        if (held_[raw(column)].chunk != row_ / kChunkRows) [[unlikely]]
            fetch(column);
        return held_[raw(column)];
    }
    void fetch(SampleColumn column) const;

    const Snapshot* snapshot_;
    const StoredProfile* stored_;
    std::uint32_t first_ = 0;
    std::uint32_t row_ = first_ - 1; ///< Wraps, so that `next` comes to the first.
    std::uint32_t end_;
    mutable std::uint32_t link_ = 0; ///< The last that was found.
    mutable std::array<Held, kSampleColumns> held_;
};

/// The profile with all of its links and rows.
data::Profile readProfile(const Snapshot& snapshot, std::uint32_t profile);

} // namespace spanfire::store
