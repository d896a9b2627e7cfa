#pragma once

#include "model/store/bounds_search.h"
#include "model/store/keys.h"
#include "model/store/schema.h"
#include "model/store/snapshot.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace spanfire::store {

/// The `state` table, and the file's format.
struct CommitState {
    std::int64_t format = 0;
    std::int64_t commit = -1;
    std::int64_t epoch = -1;
    Dropped dropped;
};

Result<CommitState> readCommitState(Database& database);

/// How far a reader has read: the last id of each table.
struct Position {
    std::int64_t source = 0;
    std::int64_t block = 0;
    std::int64_t profile = 0;
    std::int64_t profileSource = 0;
};

/// A list of the rows after a position that an extent takes. Their bulk is not read yet.
struct NewRows {
    struct Block {
        std::int64_t id = 0;
        std::int64_t segment = 0;
        BlockKind kind = BlockKind::Dictionary;
        std::int64_t source = 0;
        std::size_t records = 0;
    };
    struct Profile {
        std::int64_t id = 0;
        std::int64_t segment = 0;
        Key key = 0;
        std::string header;
        std::string summary; ///< No bytes in an earlier format.
        bool isWithinBounds = true;
    };

    Extent extent; ///< The one that was asked for, or a wider one.
    std::optional<WithinBounds> bounded;
    Position end;
    std::vector<std::int64_t> segments; ///< All of them.
    std::vector<std::pair<std::int64_t, data::Source>> sources;
    std::vector<Block> blocks; ///< Of records.
    std::vector<Profile> profiles;
    std::vector<std::pair<std::int64_t, std::int64_t>> profileSources;
};

/// Within a transaction. Only the whole extent can go on from a position.
Result<NewRows> listNewRows(Database& database, std::int64_t format, const Extent& extent,
                            Position after);

} // namespace spanfire::store
