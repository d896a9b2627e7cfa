#pragma once

#include "model/data/translator.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/new_rows.h"
#include "model/store/snapshot.h"

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

namespace spanfire::store {

/// Decodes new rows onto the end of what it decoded before. It trusts nothing in them.
class SnapshotBuilder {
public:
    /// A lone segment's dictionary serves as it is; several are merged into one.
    explicit SnapshotBuilder(bool mergeSegments);

    /// After a failure the builder is unusable.
    Result<std::shared_ptr<const Snapshot>> extend(const NewRows& rows);

private:
    struct Segment {
        DictionaryReader reader;
        std::optional<data::Translator> toMerged;
    };
    struct Decoded;

    Segment& segment(std::int64_t id);
    Result<void> decodeDictionaries(const NewRows& rows);
    Result<SourceId> sourceOf(std::int64_t id) const;
    template <class Record>
    Result<void> adopt(const NewRows& rows, std::vector<std::vector<Record>>& decoded,
                       StoredRecords<Record>& stored);
    Result<void> adoptProfiles(const NewRows& rows, Decoded& decoded);

    std::optional<data::DictionaryBuilder> merged_;
    std::map<std::int64_t, Segment> segments_;
    std::unordered_map<std::int64_t, SourceId> sources_;
    std::unordered_map<std::int64_t, std::size_t> profiles_;
    Snapshot snapshot_;
};

} // namespace spanfire::store
