#include "model/store/write_health.h"

#include "model/store/sqlite.h"

#include <algorithm>

namespace spanfire::store {
namespace {

/// The trial write doubles each time that it succeeds and the commit after it fails, until it is as
/// large as the commits.
constexpr std::int64_t kFirstTrialBytes = 512 << 10;
constexpr std::int64_t kLargestTrialBytes = 64 << 20;
constexpr auto kTrialMemory = std::chrono::minutes(1);
/// Keeps health from flickering on a disk that is nearly full.
constexpr auto kQuietBeforeRecovery = std::chrono::seconds(2);

} // namespace

Result<void> WriteHealth::admit(Database& database) {
    const auto last = failure();
    if (last && last->code == Errc::Malformed)
        return fail(*last);
    if (!last || last->code != Errc::Io)
        return {};
    return database.tryWriting(trialBytes_).map_error([&](Error error) {
        refusedAt_ = Clock::now();
        return error;
    });
}

void WriteHealth::recordCommit(const Result<void>& outcome) {
    if (outcome)
        return set(std::nullopt);
    const auto& error = outcome.error();
    if (error.code == Errc::Io) {
        refusedAt_ = Clock::now();
        const bool again = refusedAt_ - std::exchange(commitFailedAt_, refusedAt_) < kTrialMemory;
        trialBytes_ = std::clamp(again ? 2 * trialBytes_ : 0, kFirstTrialBytes, kLargestTrialBytes);
    }
    if (error.code == Errc::Io || error.code == Errc::Malformed)
        set(error);
}

void WriteHealth::recordUnwritable(const Error& error) {
    set(error);
}

void WriteHealth::recheck(Database& database) {
    if (failure() && Clock::now() - refusedAt_ >= kQuietBeforeRecovery && admit(database))
        set(std::nullopt);
}

std::optional<Error> WriteHealth::failure() const {
    const std::scoped_lock lock(mutex_);
    return failure_;
}

void WriteHealth::set(std::optional<Error> failure) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(failure);
}

} // namespace spanfire::store
