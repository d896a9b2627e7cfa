#pragma once

#include "model/base/result.h"

#include <chrono>
#include <mutex>
#include <optional>

namespace spanfire::store {

class Database;

/// Remembers why a workspace cannot be written. A failed commit costs the writer all that it knows,
/// which takes seconds to read again. So after the disk has refused one, a small trial write must
/// succeed before the next is attempted.
///
/// `failure` is for any thread; the rest needs the connection's lock.
class WriteHealth {
public:
    /// Before a commit: fails if it is certain or likely to fail too.
    Result<void> admit(Database& database);
    /// After a commit that was attempted.
    void recordCommit(const Result<void>& outcome);
    /// Records a failure that comes from the file's location rather than from a commit.
    void recordUnwritable(const Error& error);
    /// Clears the failure if its cause has gone, so that health returns with no sender trying.
    void recheck(Database& database);

    std::optional<Error> failure() const;

private:
    using Clock = std::chrono::steady_clock;

    void set(std::optional<Error> failure);

    mutable std::mutex mutex_;
    std::optional<Error> failure_;
    Clock::time_point refusedAt_;      ///< When the disk last refused a commit or a trial.
    Clock::time_point commitFailedAt_; ///< Not counting trials.
    std::int64_t trialBytes_ = 0;
};

} // namespace spanfire::store
