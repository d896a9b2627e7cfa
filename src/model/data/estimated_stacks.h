#pragma once

#include <string_view>

namespace spanfire::data {

/// The comment by which a profile says that a reader made up its stacks. Workspaces store it.
inline constexpr std::string_view kEstimatedStacksComment =
    "the file has pairs of caller and callee but no stacks, so its stacks are estimated; each "
    "function's self value is exact";

} // namespace spanfire::data
