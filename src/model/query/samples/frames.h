#pragma once

#include "model/base/hash_index.h"
#include "model/data/dictionary.h"

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::query {

/// A function as the views know it: by name alone, so that it is the same across builds. Frame 0
/// is the root of a tree, "all". An id means nothing in another dataset; keep the name instead.
enum class FrameId : std::uint32_t {};

enum class FrameKind : std::uint8_t {
    Unknown,
    Kernel,
    Native,
    Runtime, ///< Interpreted or compiled by a managed runtime.
};

/// Where several functions share a name, the details are those of the first by file and line.
struct Frame {
    std::string_view name; ///< "library+0xoffset" where there is no symbol.
    data::FunctionId function{};
    data::MappingId mapping{};
    FrameKind kind = FrameKind::Unknown;
    bool symbolized = true;
};

class Frames {
public:
    explicit Frames(const data::Dictionary& dictionary);
    Frames(const Frames&) = delete;
    Frames& operator=(const Frames&) = delete;
    ~Frames() = default;

    std::size_t size() const { return frames_.size(); }
    const Frame& operator[](FrameId id) const { return frames_[raw(id)]; }
    std::string_view name(FrameId id) const { return frames_[raw(id)].name; }
    std::optional<FrameId> find(std::string_view name) const;

    /// A location's frames, outermost first: the reverse of its lines. Never empty.
    std::span<const FrameId> of(data::LocationId location) const {
        return std::span(byLocation_)
            .subspan(bounds_[raw(location)], bounds_[raw(location) + 1] - bounds_[raw(location)]);
    }

private:
    FrameId add(const Frame& frame, const data::Dictionary& dictionary);
    FrameId addUnsymbolized(const data::Location& location, FrameKind kind,
                            const data::Dictionary& dictionary);

    std::vector<Frame> frames_;
    std::deque<std::string> madeNames_;
    HashIndex byName_;
    std::vector<FrameId> byLocation_;
    std::vector<std::uint32_t> bounds_;
};

} // namespace spanfire::query
