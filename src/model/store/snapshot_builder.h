#pragma once

#include "model/data/translator.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/new_rows.h"
#include "model/store/snapshot.h"

#include <functional>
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
    template <class Record>
    class Arrivals;

    Segment& segment(std::int64_t id);
    void addDictionaryDecoding(std::vector<std::function<Result<void>()>>& tasks,
                               const NewRows& rows);
    Result<SourceId> sourceOf(std::int64_t id) const;
    Result<void> decode(const NewRows& rows);

    std::optional<data::DictionaryBuilder> merged_;
    std::map<std::int64_t, Segment> segments_;
    std::unordered_map<std::int64_t, SourceId> sources_;
    std::unordered_map<std::int64_t, std::size_t> profiles_;
    Snapshot snapshot_;
};

} // namespace spanfire::store
