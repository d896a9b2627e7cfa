#pragma once

#include "model/formats/io/building.h"
#include "model/formats/io/json.h"

#include <vector>

namespace spanfire::formats::speedscope {

/// The file's frames, and the stack of those that are open.
///
/// .NET's tools put frames around the real ones: the process and the thread above them, and
/// CPU_TIME or the like below them, where it would take all self time. These are open like any
/// other, but stay out of the stack. The one below becomes the attribute `thread.state`.
class OpenFrames {
public:
    OpenFrames(Json frames, data::DictionaryBuilder& builder);

    /// Equal frames have one number. An index past the file's list gives `unknown()`.
    std::size_t numberOf(Json index) const;
    std::size_t unknown() const { return frames_.size() - 1; }

    /// Closes all, and names the profile that the next rows belong to.
    void startProfile(std::string_view name);
    void push(std::size_t frame);
    void pop() { open_.pop_back(); }
    void clear() { open_.clear(); }
    bool empty() const { return open_.empty(); }
    std::size_t innermost() const { return open_.back().frame; }

    /// The stack and the attributes of a sample taken now.
    Row row();

private:
    enum class Role : std::uint8_t { Function, Container, State };

    struct Frame {
        data::LocationId location{};
        data::StringId name{};
        Role role = Role::Function;
        std::size_t number = 0;
    };

    struct Level {
        std::size_t frame;
        data::StackId stack;
    };

    data::DictionaryBuilder& builder_;
    std::vector<Frame> frames_;
    std::vector<Level> open_;
    std::vector<data::Attribute> profileName_; ///< None or one.
    data::AttributesId attributes_{};
};

} // namespace spanfire::formats::speedscope
