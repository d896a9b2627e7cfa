#pragma once

#include "model/store/sample_chunks.h"
#include "model/store/schema.h"
#include "model/store/snapshot.h"

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace spanfire::store {

/// How far a reader has read: the last id of each table.
struct Position {
    std::int64_t commit = -1;
    std::int64_t epoch = -1;
    std::int64_t segments = 0; ///< How many there are.
    std::int64_t source = 0;
    std::int64_t block = 0;
    std::int64_t profile = 0;
    std::int64_t profileSource = 0;
};

/// The rows after a position, still compressed, so that the transaction ends before decoding
/// starts.
struct NewRows {
    struct Block {
        std::int64_t segment = 0;
        BlockKind kind = BlockKind::Dictionary;
        std::int64_t source = 0;
        std::string data;
        std::size_t records = 0;
    };
    struct Profile {
        std::int64_t id = 0;
        std::int64_t segment = 0;
        std::string header;
        std::string links;
        std::vector<Chunk> chunks;
        bool skipsSamples = false; ///< Its chunks are not wanted.
    };

    /// If set, these are all of the workspace's rows, and what was read before must be discarded:
    /// rows were removed, or a second segment appeared.
    bool fromStart = false;
    Position end;
    Dropped dropped;
    std::vector<std::pair<std::int64_t, data::Source>> sources;
    std::vector<std::string> coverage; ///< All of it, not only what is new.
    std::vector<Block> blocks;
    std::vector<Profile> profiles;
    std::vector<std::pair<std::int64_t, std::int64_t>> profileSources;
};

/// `thin` may change the rows before their chunks are read.
Result<NewRows> readNewRows(Database& database, Position after,
                            const std::function<Result<void>(NewRows&)>& thin = {});

Dropped readDropped(Database& database);

} // namespace spanfire::store
