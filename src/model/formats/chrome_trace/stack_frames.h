#pragma once

#include "model/data/dictionary_builder.h"
#include "model/formats/io/json.h"

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>

namespace spanfire::formats::chrome_trace {

/// A trace's `stackFrames`: a tree whose nodes its `samples` refer to, as Hermes writes them.
class StackFrames {
public:
    StackFrames(Json frames, data::DictionaryBuilder& builder);

    data::StackId stackOf(Json id);

private:
    struct Frame {
        Json json;
        std::optional<data::StackId> stack;
    };

    Frame& find(Json id);

    data::DictionaryBuilder& builder_;
    absl::flat_hash_map<std::string, Frame> frames_;
};

} // namespace spanfire::formats::chrome_trace
