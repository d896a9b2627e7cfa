#include "model/formats/speedscope/open_frames.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace spanfire::formats::speedscope {
namespace {

/// As dotnet-trace and PerfView name what a thread was doing. Some add details in brackets.
bool namesThreadState(std::string_view name) {
    constexpr std::string_view kStates[] = {"CPU_TIME",   "UNMANAGED_CODE_TIME", "BLOCKED_TIME",
                                            "AWAIT_TIME", "DISK_TIME",           "NETWORK_TIME",
                                            "HARD_FAULT", "READIED_TIME"};
    return std::ranges::count(kStates, name.substr(0, name.find(" ("))) > 0;
}

bool namesContainer(std::string_view name) {
    return name == "Threads" || name == "(Non-Activities)" || name.starts_with("Thread (") ||
           name.starts_with("Process64 ") || name.starts_with("Process32 ");
}

} // namespace

OpenFrames::OpenFrames(Json frames, data::DictionaryBuilder& builder) : builder_(builder) {
    absl::flat_hash_map<data::LocationId, std::size_t> numbers;
    bool isDotnet = false;
    for (const auto json : frames.items()) {
        const auto name = json["name"].text();
        const auto location = builder.frame(name, json["file"].text(), json["line"].integer());
        const auto role = namesThreadState(name) ? Role::State
                          : namesContainer(name) ? Role::Container
                                                 : Role::Function;
        isDotnet |= role == Role::State;
        frames_.push_back({location, builder.intern(name), role,
                           numbers.try_emplace(location, frames_.size()).first->second});
    }
    for (auto& frame : frames_)
        frame.role = isDotnet ? frame.role : Role::Function;
    frames_.push_back({.location = builder.frame(kUnknownFrame), .number = frames_.size()});
}

std::size_t OpenFrames::numberOf(Json index) const {
    return frames_[std::min(static_cast<std::size_t>(index.integer()), unknown())].number;
}

void OpenFrames::startProfile(std::string_view name) {
    clear();
    profileName_.assign(name.empty() ? 0 : 1, builder_.attribute("profile.name", name));
    attributes_ = builder_.attributes(profileName_);
}

void OpenFrames::push(std::size_t frame) {
    auto stack = empty() ? data::StackId{} : open_.back().stack;
    const auto role = frames_[frame].role;
    if (role == Role::Function || (role == Role::Container && stack != data::StackId{}))
        stack = builder_.intern(data::StackNode{stack, frames_[frame].location});
    open_.push_back({frame, stack});
}

Row OpenFrames::row() {
    if (empty())
        return {.attributes = attributes_};
    const auto& frame = frames_[innermost()];
    Row result{open_.back().stack, attributes_};
    // With no function on the stack, the pseudo-frame is the best name that there is.
    if (result.stack == data::StackId{})
        result.stack = builder_.intern(data::StackNode{{}, frame.location});
    if (frame.role == Role::State) {
        auto attributes = profileName_;
        attributes.push_back({builder_.intern("thread.state"), data::Value::ofString(frame.name)});
        result.attributes = builder_.attributes(attributes);
    }
    return result;
}

} // namespace spanfire::formats::speedscope
