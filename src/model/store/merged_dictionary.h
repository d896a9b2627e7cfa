#pragma once

#include "model/data/translator.h"
#include "model/store/chunk_cache.h"
#include "model/store/dictionary_blocks.h"

#include <map>
#include <optional>
#include <set>

namespace spanfire::store {

/// One dictionary for all segments. That of the first to be read serves as it is, and the entries
/// of the others are added to it.
class MergedDictionary {
public:
    struct Segment {
        explicit Segment(std::int64_t id) : stored(id) {}

        SegmentDictionary stored;
        std::optional<data::Translator> toMerged;
        IdMap stacks;
        IdMap attributes;
        std::uint32_t mergedLocations = 0;
    };

    /// Copies what is new in the dictionaries of these segments, within a transaction. The stacks
    /// are copied only for `withStacks`.
    void fetch(Database& database, std::span<const std::int64_t> segments,
               const std::set<std::int64_t>& withStacks);
    /// Decodes and merges that. After a failure the dictionary is unusable.
    Result<void> merge();
    /// Its entries stay in the merged dictionary.
    void forget(std::int64_t segment) { segments_.erase(segment); }

    Result<Segment*> segment(std::int64_t id);
    std::vector<std::int64_t> segmentIds() const;
    data::DictionaryBuilder& builder() { return builder_; }

private:
    data::DictionaryBuilder builder_;
    std::map<std::int64_t, Segment> segments_;
    std::int64_t first_ = 0; ///< The segment whose ids are kept.
};

} // namespace spanfire::store
