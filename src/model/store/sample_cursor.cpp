#include "model/store/sample_cursor.h"

#include "model/store/chunk_cache.h"

#include <algorithm>

namespace spanfire::store {

std::uint32_t SampleCursor::link() const {
    snapshot_->require(&Extent::spans);
    const auto starts = stored_->linkRows;
    if (row_ < starts[link_] || row_ >= starts[link_ + 1])
        link_ =
            static_cast<std::uint32_t>(std::ranges::upper_bound(starts, row_) - starts.begin()) - 1;
    return link_;
}

void SampleCursor::fetch(SampleColumn column) const {
    if (column == SampleColumn::Stacks || column == SampleColumn::Labels) {
        snapshot_->require(column == SampleColumn::Stacks ? &Extent::stacks : &Extent::labels);
        if (!stored_->isWithinBounds)
            snapshot_->require(&Extent::allProfiles);
    }
    const auto chunk = static_cast<std::uint32_t>(row_ / kChunkRows);
    const auto decoded = snapshot_->chunks->get(stored_->firstChunk + chunk, column);
    held_[raw(column)] = {chunk, decoded->rows, decoded->ids.data(), decoded->numbers.data(),
                          decoded};
}

data::Profile readProfile(const Snapshot& snapshot, std::uint32_t profile) {
    const auto& stored = snapshot.profiles[profile];
    data::Profile whole{*stored.profile, {stored.links.begin(), stored.links.end()}};
    auto& samples = whole.samples;
    samples.values.resize(whole.types.size());
    for (SampleCursor rows(snapshot, profile); rows.next();) {
        samples.stack.push_back(rows.stack());
        samples.attributes.push_back(rows.labels());
        samples.link.push_back(rows.link());
        if (stored.profile->summary.hasTimeColumn)
            samples.timeNs.push_back(rows.timeNs());
        for (std::size_t type = 0; type < samples.values.size(); ++type)
            samples.values[type].push_back(rows.value(type));
    }
    return whole;
}

} // namespace spanfire::store
