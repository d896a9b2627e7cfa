#pragma once

#include <string_view>

namespace spanfire::test {

/// The blobs of a workspace, which may come from anyone. The first byte picks the kind of blob.
void fuzzWorkspace(std::string_view bytes);

} // namespace spanfire::test
