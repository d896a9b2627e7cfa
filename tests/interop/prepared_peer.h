#pragma once

#include "model/base/text.h"
#include "support/files.h"
#include "support/process.h"

#include <stdexcept>

namespace spanfire::test {

/// Where the project in tests/interop/NAME/peer is installed, which the first call may have to do.
inline std::filesystem::path preparedPeer(const std::string& name) {
    const auto interop = sourceDir() / "tests/interop";
    const auto finished = run({"bash", interop / "prepare_peer.sh", interop / name / "peer"});
    if (finished.status != 0)
        throw std::runtime_error("cannot prepare " + name + ":\n" + finished.err);
    return trim(finished.out);
}

} // namespace spanfire::test
