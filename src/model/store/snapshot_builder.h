#pragma once

#include "model/store/merged_dictionary.h"
#include "model/store/new_rows.h"
#include "model/store/snapshot.h"
#include "model/store/workspace.h"

#include <absl/container/flat_hash_map.h>

#include <memory>

namespace spanfire::store {

/// Decodes new rows onto the end of what it decoded before. It trusts nothing in them.
class SnapshotBuilder {
public:
    /// Its snapshots read their samples through the connection.
    SnapshotBuilder(std::shared_ptr<SharedConnection> connection, const Extent& extent);

    /// Whether `advanceTo` can get there from the last commit: nothing has left the workspace but
    /// what retention dropped. A builder that has seen more dropped than is left declines, since
    /// the dictionary's entries of dropped data go only with it.
    bool canAdvanceTo(const CommitState& state) const;
    /// Within the transaction that read the state. After a failure the builder is unusable.
    Result<std::shared_ptr<const Snapshot>> advanceTo(Database& database, const CommitState& state,
                                                      const ReadControl& control);

private:
    /// Records of one segment that lie side by side in the snapshot.
    struct Stretch {
        std::int64_t segment = 0;
        std::size_t records = 0;
    };
    struct ProfilePlace {
        std::int64_t id = 0;
        std::int64_t segment = 0;
    };
    class Progress;

    void forgetSegmentsOtherThan(std::span<const std::int64_t> kept);
    template <class Record>
    void forgetRecords(StoredRecords<Record>& stored, std::span<const std::int64_t> kept);
    Result<void> addProfiles(Database& database, const NewRows& rows, Progress& progress);
    template <class Record>
    Result<void> addRecords(Database& database, const NewRows& rows, StoredRecords<Record>& stored,
                            Progress& progress);
    Result<void> readSmallTables(Database& database);
    Result<SourceId> sourceOf(std::int64_t id) const;

    CommitState state_;
    Position position_;
    MergedDictionary dictionary_;
    absl::flat_hash_map<std::int64_t, SourceId> sources_;
    std::vector<ProfilePlace> profiles_; ///< Parallel to the snapshot's, so in order of id.
    std::map<BlockKind, std::vector<Stretch>> stretches_;
    std::size_t forgottenSegments_ = 0;
    Snapshot snapshot_;
    std::shared_ptr<const Snapshot> latest_;
};

} // namespace spanfire::store
