#pragma once

#include "core/run/program.h"
#include "model/base/result.h"
#include "net/socket/descriptor.h"

#include <array>
#include <csignal>
#include <functional>
#include <vector>

/// Starting processes, and finding those that they started.
namespace spanfire::core {

/// Two connected sockets, which a child gets only as one of its standard streams.
Result<std::array<net::Descriptor, 2>> socketPair();

/// A file without a name. Other processes of this user can open it as `pathOf` says.
Result<net::Descriptor> memoryFile();
std::filesystem::path pathOf(const net::Descriptor& file);

struct SpawnOptions {
    static constexpr int kInherit = -1;
    static constexpr int kDiscard = -2;

    /// Descriptors for its standard input, output and error.
    std::array<int, 3> streams{kInherit, kInherit, kInherit};
    /// In a session of its own, which the terminal's signals do not reach.
    bool apart = false;
    sigset_t blocked{};
    std::vector<int> unignored; ///< Signals that get their default action back.
    /// Called once the process exists. The program starts after it, unless it fails.
    std::function<Result<void>(pid_t)> beforeStart;
};

/// A program that is not there is `Errc::NotFound`.
Result<pid_t> spawn(const Program& program, const SpawnOptions& options);

/// Waits for a child, and gives its exit status, or 128 plus the signal that ended it.
int waitFor(pid_t child);
int shellStatusOf(int waitStatus);

/// The CPU time of the children that have been waited for, and of those that they waited for.
std::int64_t cpuOfEndedChildrenNs();

/// The processes below this one that are in our own process group, which leaves out daemons.
std::vector<pid_t> descendantsOf(pid_t ancestor);

/// For any process. One that has ended and waits to be reaped is not running.
bool isRunning(pid_t process);

} // namespace spanfire::core
