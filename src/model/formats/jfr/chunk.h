#pragma once

#include "model/formats/jfr/metadata.h"

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::formats::jfr {

/// Where a value lies in its chunk. A missing one has no type, and reads as zero or empty.
struct Item {
    const Type* type = nullptr;
    std::size_t offset = 0;
    bool array = false;

    explicit operator bool() const { return type != nullptr; }
};

/// A struct's fields, with those from constant pools looked up.
class Members {
public:
    Item operator[](std::string_view name) const;

private:
    friend class Chunk;
    const Type* type_ = nullptr;
    std::vector<Item> items_;
};

/// One self-contained part of a recording. Values are decoded only when asked for.
class Chunk {
public:
    static constexpr std::size_t kHeaderBytes = 68;
    /// The whole chunk's size; fails unless the header is one of a finished chunk.
    static std::size_t sizeOf(std::string_view header);

    /// The bytes must outlive it.
    explicit Chunk(std::string_view bytes);

    std::size_t sizeBytes() const { return bytes_.size(); }
    std::int64_t startNs() const { return startNs_; }
    std::int64_t durationNs() const { return durationNs_; }
    std::int64_t lengthNs(std::int64_t ticks) const;
    std::int64_t timeNs(std::int64_t ticks) const;

    const Types& types() const { return types_; }
    void forEachEvent(const std::function<void(Item)>& visit);

    Members members(Item item);
    std::vector<Item> elements(Item item);
    std::int64_t integer(Item item);
    double real(Item item);
    /// A string; or a symbol, a frame type or a state, which wrap one.
    std::string text(Item item);

private:
    Cursor cursorAt(std::size_t offset) const { return {bytes_, offset, packed_}; }
    void forEachRecord(const std::function<void(std::uint64_t, Cursor&)>& visit) const;
    void readPools(Cursor& cursor);
    Item pooled(const Type* type, std::uint64_t key) const;
    void skip(const Type& type, Cursor& cursor, int depth);
    void skip(const Type::Field& field, Cursor& cursor, int depth);
    void spend(std::size_t steps);

    std::string_view bytes_;
    bool packed_ = true;
    std::int64_t startNs_ = 0;
    std::int64_t durationNs_ = 0;
    std::int64_t startTicks_ = 0;
    double tickNs_ = 1;
    Types types_;
    absl::flat_hash_map<std::pair<const Type*, std::uint64_t>, std::size_t> constants_;
    std::size_t stepsLeft_ = 0;
};

} // namespace spanfire::formats::jfr
