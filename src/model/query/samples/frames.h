#pragma once

#include "model/base/hash_index.h"
#include "model/store/snapshot.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::query {

/// A function as the views know it, the same across builds; see `FunctionIdentities`. Frame 0 is
/// the root of a tree, "all". An id means nothing in another dataset; keep the label instead.
enum class FrameId : std::uint32_t {};

enum class FrameKind : std::uint8_t {
    Unknown,
    Kernel,
    Native,
    Runtime, ///< Interpreted or compiled by a managed runtime.
};

/// Where several stored entries are one function, the details are the first's by file and line.
struct Frame {
    std::string_view name;  ///< "library+0xoffset" where there is no symbol.
    std::string_view label; ///< The name, or "init (db.c)" where several functions have it.
    std::string_view file;  ///< Empty where the profile gives none.
    data::FunctionId function{};
    data::MappingId mapping{};
    FrameKind kind = FrameKind::Unknown;
    bool symbolized = true;
    bool isUncertain = false; ///< See `FunctionIdentities::Identity`.
};

class Frames {
public:
    explicit Frames(const store::Snapshot& snapshot);
    Frames(const Frames&) = delete;
    Frames& operator=(const Frames&) = delete;
    ~Frames() = default;

    std::size_t size() const { return frames_.size(); }
    const Frame& operator[](FrameId id) const { return frames_[raw(id)]; }
    std::string_view name(FrameId id) const { return frames_[raw(id)].name; }
    std::string_view label(FrameId id) const { return frames_[raw(id)].label; }
    bool anyIsUncertain() const { return std::ranges::any_of(frames_, &Frame::isUncertain); }

    /// By its label or by a name that it is stored under; else one of those that have this name.
    std::optional<FrameId> find(std::string_view text) const;

    /// A location's frames, outermost first: the reverse of its lines. Never empty.
    std::span<const FrameId> of(data::LocationId location) const {
        return std::span(byLocation_)
            .subspan(bounds_[raw(location)], bounds_[raw(location) + 1] - bounds_[raw(location)]);
    }

private:
    void addKey(std::string_view text, FrameId frame);
    FrameId addUnsymbolized(const data::Location& location, FrameKind kind,
                            const data::Dictionary& dictionary);

    std::vector<Frame> frames_;
    std::deque<std::string> madeNames_;
    std::vector<std::pair<std::string_view, FrameId>> keys_; ///< What `find` looks among.
    HashIndex byKey_;
    std::vector<FrameId> byLocation_;
    std::vector<std::uint32_t> bounds_;
};

} // namespace spanfire::query
