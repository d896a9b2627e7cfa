#pragma once

#include "core/run/program.h"
#include "model/base/result.h"

#include <csignal>
#include <functional>

namespace spanfire::core {

/// Runs one child process, which gets this process's streams and signals. Construct it before any
/// thread is started, so that all threads inherit its mask of blocked signals.
class Supervisor {
public:
    Supervisor();

    /// Gives the child's exit status, or 128 plus the signal that ended it. `meanwhile` is called
    /// a few times a second. A program that is not there is `Errc::NotFound`.
    Result<int> run(const Program& program, const std::function<void()>& meanwhile);

    /// Starts a detached program, which outlives this process and shares neither its terminal nor
    /// its output.
    Result<void> startApart(const Program& program);

private:
    Result<pid_t> spawn(const Program& program, bool apart);

    sigset_t held_{};
    sigset_t formerMask_{};
    sigset_t toRestore_{}; ///< Signals that the receiver will ignore, and the child must not.
};

} // namespace spanfire::core
