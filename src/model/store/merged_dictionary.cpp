#include "model/store/merged_dictionary.h"

#include "model/base/parallel.h"
#include "model/store/packing.h"

namespace spanfire::store {
namespace {

template <class Id>
void extendMap(IdMap& map, const data::Dictionary& stored, data::Translator& translate) {
    map.sameBelow = translate.sameBelow<Id>();
    for (auto id = static_cast<std::uint32_t>(map.size()); id < stored.count<Id>(); ++id)
        map.others.append(raw(translate(Id{id})));
}

/// Every location counts, used or not, so that a function has the same name in every extent.
void mergeNewEntries(MergedDictionary::Segment& segment, data::Translator& translate) {
    const auto& stored = segment.stored.dictionary();
    while (segment.mergedLocations < stored.count<data::LocationId>())
        translate(data::LocationId{segment.mergedLocations++});
    extendMap<data::StackId>(segment.stacks, stored, translate);
    extendMap<data::AttributesId>(segment.attributes, stored, translate);
}

} // namespace

void MergedDictionary::fetch(Database& database, std::span<const std::int64_t> segments,
                             const std::set<std::int64_t>& withStacks) {
    if (first_ == 0 && !segments.empty())
        first_ = withStacks.empty() ? segments.front() : *withStacks.begin();
    for (const auto id : segments) {
        auto& stored = segments_.try_emplace(id, id).first->second.stored;
        stored.fetchEntries(database);
        if (withStacks.contains(id))
            stored.fetchStacks(database);
    }
}

Result<void> MergedDictionary::merge() {
    std::vector<Segment*> all;
    all.reserve(segments_.size());
    for (auto& [id, segment] : segments_)
        all.push_back(&segment);
    SPANFIRE_TRY(tryInParallel(all.size(), [&](auto at) { return all[at]->stored.decode(); }));
    if (const auto first = segments_.find(first_);
        first != segments_.end() && !first->second.toMerged) {
        const auto& stored = first->second.stored.dictionary();
        builder_ = data::DictionaryBuilder(stored);
        first->second.toMerged.emplace(stored, builder_).keepPresentIds();
    }
    for (auto* segment : all)
        mergeNewEntries(*segment, segment->toMerged ? *segment->toMerged
                                                    : segment->toMerged.emplace(
                                                          segment->stored.dictionary(), builder_));
    return {};
}

Result<MergedDictionary::Segment*> MergedDictionary::segment(std::int64_t id) {
    const auto found = segments_.find(id);
    if (found == segments_.end())
        return damaged("rows belong to a segment that does not exist");
    return &found->second;
}

std::vector<std::int64_t> MergedDictionary::segmentIds() const {
    std::vector<std::int64_t> ids;
    ids.reserve(segments_.size());
    for (const auto& [id, segment] : segments_)
        ids.push_back(id);
    return ids;
}

} // namespace spanfire::store
