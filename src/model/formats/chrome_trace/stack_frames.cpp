#include "model/formats/chrome_trace/stack_frames.h"

#include "model/formats/io/refusal.h"
#include "model/formats/timeline/timeline.h"

namespace spanfire::formats::chrome_trace {

StackFrames::StackFrames(Json frames, data::DictionaryBuilder& builder) : builder_(builder) {
    const auto members = frames.members();
    for (auto member = members.begin(); member != members.end(); ++member)
        frames_[std::string(member.key())] = {*member};
}

StackFrames::Frame& StackFrames::find(Json id) {
    const auto key = timeline::idText(id);
    const auto found = frames_.find(key);
    if (found == frames_.end())
        malformed("the stack frame {} is never defined", excerpt(key));
    return found->second;
}

data::StackId StackFrames::stackOf(Json id) {
    std::vector<Frame*> path;
    for (; id && !find(id).stack; id = path.back()->json["parent"]) {
        if (path.size() == frames_.size())
            malformed("a stack frame is its own ancestor");
        path.push_back(&find(id));
    }
    auto stack = id ? *find(id).stack : data::StackId{};
    for (; !path.empty(); path.pop_back()) {
        stack = builder_.intern(
            data::StackNode{stack, builder_.frame(path.back()->json["name"].text())});
        path.back()->stack = stack;
    }
    return stack;
}

} // namespace spanfire::formats::chrome_trace
