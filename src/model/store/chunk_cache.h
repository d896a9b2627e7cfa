#pragma once

#include "model/base/result.h"
#include "model/base/shared_vector.h"
#include "model/store/keys.h"
#include "model/store/sample_chunks.h"

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

namespace spanfire::store {

class SharedConnection;

/// From the ids that a chunk is stored with to those of a snapshot's dictionary.
struct IdMap {
    std::uint32_t sameBelow = 1; ///< The ids below this stay as they are.
    SharedVector<std::uint32_t> others;

    std::size_t size() const { return sameBelow + others.size(); }
    std::uint32_t operator[](std::uint32_t id) const {
        return id < sameBelow ? id : others[id - sameBelow];
    }
};

/// What a chunk's rows belong to.
struct ChunkOrigin {
    std::int64_t profile = 0;
    Key key = 0; ///< Tells the profile from one that has its id in another file.
    std::uint32_t rows = 0;
    std::uint32_t types = 0;
    IdMap stacks;
    IdMap labels;
};

/// The samples of a snapshot and of those that follow it. It reads and decodes a chunk's column
/// when that is first asked for, and keeps the latest within an eighth of `memoryBudget`. A reader
/// that goes through the chunks in order gets the next ones decoded ahead, on all cores.
///
/// Any thread may use it.
class ChunkCache {
public:
    explicit ChunkCache(std::shared_ptr<SharedConnection> connection)
        : connection_(std::move(connection)) {}
    /// Holds these rows for good.
    explicit ChunkCache(const data::Samples& samples);

    /// Returns the number of the profile's first chunk; its others follow.
    std::size_t add(ChunkOrigin origin);

    /// Throws `Failure` if it cannot be read.
    std::shared_ptr<const DecodedColumn> get(std::size_t chunk, SampleColumn column);

private:
    struct Slot {
        std::shared_ptr<const DecodedColumn> decoded;
        bool isRecent = false; ///< It was asked for since eviction last passed it.
    };
    struct Chunk {
        const ChunkOrigin* origin = nullptr;
        std::size_t number = 0; ///< Within its profile.
        std::array<Slot, kSampleColumns> slots;
    };
    struct Load {
        Chunk* chunk = nullptr;
        Result<std::string> stored;
        Result<DecodedColumn> decoded;
    };
    struct ReadAhead {
        std::size_t end = 0; ///< The chunk after those that were last read.
        std::size_t rows = 0;
    };

    std::vector<Load> plan(std::size_t chunk, SampleColumn column);
    Result<void> read(std::span<Load> loads, SampleColumn column);
    void keep(Slot& slot, DecodedColumn decoded);
    void evict();

    std::shared_ptr<SharedConnection> connection_;
    std::mutex mutex_;
    std::deque<ChunkOrigin> origins_;
    std::deque<Chunk> chunks_;
    std::deque<Slot*> kept_; ///< The oldest first.
    std::size_t keptBytes_ = 0;
    std::array<ReadAhead, kSampleColumns> readAhead_;
};

} // namespace spanfire::store
