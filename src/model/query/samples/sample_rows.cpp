#include "model/query/samples/sample_rows.h"

#include "model/query/samples/sample_scan.h"
#include "model/query/samples/stack_folder.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace spanfire::query {
namespace {

data::StackId storedStackOf(StackKey key) {
    return data::StackId{static_cast<std::uint32_t>(raw(key))};
}

/// Zero if nothing is pruned, else one more than the first profile that prunes in this way.
std::uint32_t pruningOf(StackKey key) {
    return static_cast<std::uint32_t>(raw(key) >> 32);
}

} // namespace

Result<SampleRows> SampleRows::select(const Dataset& data, const Selection& selection,
                                      std::stop_token stop) {
    auto set = selectRows(data, selection, stop);
    SPANFIRE_TRY(set);
    return SampleRows(data, std::move(*set));
}

SampleRows::SampleRows(const Dataset& data, SampleSet set) : data_(&data), set_(std::move(set)) {
    groupOf_.reserve(size());
    for (std::uint32_t group = 0; group < set_.groups.size(); ++group)
        groupOf_.insert(groupOf_.end(), set_.groups[group].count, group);
    std::map<std::pair<data::StringId, data::StringId>, std::uint32_t> firstWith;
    for (std::uint32_t at = 0; at < data.profileCount(); ++at) {
        const auto& profile = data.profile(at);
        const auto first =
            firstWith.try_emplace({profile.dropFrames, profile.keepFrames}, at).first->second;
        prunedAs_.push_back(profile.dropFrames == data::StringId{} ? 0 : first + 1);
    }
}

SampleRow SampleRows::operator[](std::size_t at) const {
    const auto& sample = set_.samples[at];
    const auto& group = set_.groups[groupOf_[at]];
    const auto& profile = data_->profile(group.run.profile);
    const auto& link = data_->linksOf(group.run.profile)[group.run.link];
    const auto stored = data_->rowsOf(group.run).seek(sample.row);
    return {.cost = sample.cost,
            .timeNs = sampleTimeNs(*data_, group, sample),
            .span = link.span,
            .trace =
                link.trace || group.span == kNoSpan ? link.trace : data_->spans()[group.span].trace,
            .stack =
                StackKey{std::int64_t{prunedAs_[group.run.profile]} << 32 | raw(stored.stack())},
            .labels = stored.labels(),
            .profileAttributes = profile.attributes,
            .resource = group.resource};
}

Result<StackRows> StackRows::create(const Dataset& data, const Selection& selection,
                                    std::vector<StackKey> keys, std::stop_token stop) {
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    StackRows rows;
    rows.data_ = &data;
    rows.keys_ = std::move(keys);
    if (selection.hide.empty() && !selection.hideLibraries &&
        (rows.keys_.empty() || pruningOf(rows.keys_.back()) == 0))
        return rows;
    auto folder = StackFolder::create(
        data, {.hide = selection.hide, .hideLibraries = selection.hideLibraries}, false);
    SPANFIRE_TRY(folder);
    const store::ProfileOutline unpruned;
    std::vector<std::uint32_t> tallies;
    tallies.reserve(rows.keys_.size());
    for (const auto key : rows.keys_) {
        folder->enterProfile(pruningOf(key) == 0 ? unpruned : data.profile(pruningOf(key) - 1));
        tallies.push_back(folder->add(storedStackOf(key), {}));
    }
    auto folded = std::move(*folder).finish(stop);
    SPANFIRE_TRY(folded);
    rows.tree_ = std::move(folded->tree);
    for (const auto tally : tallies)
        rows.leaves_.push_back(folded->leaves[tally]);
    return rows;
}

std::vector<FrameRow> StackRows::framesOf(std::size_t at, std::int64_t mostDepth) const {
    const auto& dictionary = data_->dictionary();
    std::vector<FrameRow> stored;
    for (auto stack = storedStackOf(keys_[at]); stack != data::StackId{};
         stack = dictionary[stack].parent) {
        if (leaves_.empty() && std::ssize(stored) > mostDepth)
            break;
        const auto location = dictionary[stack].location;
        const auto lines = dictionary[dictionary[location].lines];
        for (std::size_t inner = 0;
             const auto frame : std::views::reverse(data_->frames().of(location))) {
            const auto line = inner < lines.size() ? lines[inner++] : data::Line{};
            stored.push_back({frame, dictionary[line.function].file, line.line});
        }
    }
    if (leaves_.empty())
        return stored;

    // The tree knows which frames stay, and the stored stack knows their lines.
    const auto path = pathTo(tree_, leaves_[at]);
    std::vector<FrameRow> kept;
    for (const auto& row : std::views::reverse(stored))
        if (kept.size() < path.size() && row.frame == path[kept.size()])
            kept.push_back(row);
    std::ranges::reverse(kept);
    return kept;
}

} // namespace spanfire::query
