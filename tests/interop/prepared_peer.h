#pragma once

#include "model/base/text.h"
#include "support/files.h"
#include "support/process.h"

#include <stdexcept>

namespace spanfire::test {

/// Where the project in this folder of ours is installed, which the first call may have to do.
inline std::filesystem::path preparedProject(const std::string& folder) {
    const auto finished =
        run({"bash", sourceDir() / "tests/interop/prepare_peer.sh", sourceDir() / folder});
    if (finished.status != 0)
        throw std::runtime_error("cannot prepare " + folder + ":\n" + finished.err);
    return trim(finished.out);
}

inline std::filesystem::path preparedPeer(const std::string& name) {
    return preparedProject("tests/interop/" + name + "/peer");
}

} // namespace spanfire::test
