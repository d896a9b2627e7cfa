#pragma once

#include "model/data/dictionary_builder.h"

#include <map>
#include <string_view>
#include <vector>

namespace spanfire::net {

/// A merged profile: the sum for each stack, without those that are zero.
using StackSums = std::map<data::StackId, std::int64_t>;

void subtract(StackSums& from, const StackSums& part);

/// Decodes Pyroscope's merged profiles into one dictionary, in which equal functions and lines make
/// an equal stack, so that one reply can be subtracted from another. It fails with a `Refusal`.
class MergedStacks {
public:
    StackSums readPprof(std::string_view message);
    /// A `FlameGraph` message, which has only names.
    StackSums readFlameGraph(std::string_view message);

    /// Whether the server has added up some of these stacks' ends in a frame named "other".
    bool isCut(const StackSums& sums) const;
    data::DictionaryBuilder& builder() { return builder_; }

private:
    data::DictionaryBuilder builder_;
};

} // namespace spanfire::net
