#pragma once

#include "support/process.h"

#include <stdexcept>

namespace spanfire::test {

/// The standard output of a command that must succeed.
inline std::string outputOf(const std::vector<std::string>& command) {
    auto done = run(command);
    if (done.status != 0)
        throw std::runtime_error(command[0] + " failed: " + done.err);
    return std::move(done.out);
}

} // namespace spanfire::test
