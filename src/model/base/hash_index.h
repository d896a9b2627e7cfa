#pragma once

#include "model/base/platform/large_blocks.h"
#include "model/base/prefetch.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace spanfire {

/// For tables in memory only; what is stored uses `data::Fingerprints`.
constexpr std::uint64_t mixHash(std::uint64_t seed, std::uint64_t value) {
    const auto product = (seed ^ value ^ 0x2545F4914F6CDD1D) * 0x9E3779B97F4A7C15;
    return (product ^ product >> 32) * 0xD6E8FEB86659FD93;
}

std::uint64_t hashBytes(std::string_view bytes);

/// Finds positions in a table that lives elsewhere, at 8 bytes a slot. A hash map would hold every
/// key a second time, or point into a table that moves.
class HashIndex {
public:
    /// The position with this hash that `matches` accepts.
    template <class Matches>
    std::optional<std::uint32_t> find(std::uint64_t hash, const Matches& matches) const {
        if (slots_.empty())
            return std::nullopt;
        const auto tag = tagOf(hash);
        for (auto at = home(tag); slots_[at].tag != 0; at = next(at))
            if (slots_[at].tag == tag && matches(slots_[at].position))
                return slots_[at].position;
        return std::nullopt;
    }

    /// A hint that `find` or `insert` follows soon.
    void prefetch(std::uint64_t hash) const {
        if (!slots_.empty())
            spanfire::prefetch(&slots_[home(tagOf(hash))]);
    }

    void insert(std::uint64_t hash, std::uint32_t position) {
        if (slotsFor(++count_) > slots_.size())
            reserve(count_);
        place({tagOf(hash), position});
    }

    void reserve(std::size_t count);

private:
    struct Slot {
        std::uint32_t tag = 0; ///< Zero marks a free slot.
        std::uint32_t position = 0;
    };

    /// A large table is fuller, so that it stays within the memory budget for longer.
    static std::size_t slotsFor(std::size_t count) {
        constexpr std::size_t kLarge = 1 << 21;
        return count + std::max(std::min(count, kLarge), count / 3);
    }
    static std::uint32_t tagOf(std::uint64_t hash) {
        return static_cast<std::uint32_t>(hash >> 32) | 1U << 31;
    }
    std::size_t home(std::uint32_t tag) const { return tag & (slots_.size() - 1); }
    std::size_t next(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }
    void place(Slot slot) {
        auto at = home(slot.tag);
        while (slots_[at].tag != 0)
            at = next(at);
        slots_[at] = slot;
    }

    std::vector<Slot, platform::RandomAccessAllocator<Slot>> slots_; ///< A power of two.
    std::size_t count_ = 0;
};

} // namespace spanfire
