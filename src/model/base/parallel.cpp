#include "model/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace spanfire {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    static const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    std::atomic<std::size_t> next = 0;
    const auto takeWork = [&] {
        for (auto at = next++; at < count; at = next++)
            work(at);
    };
    std::vector<std::future<void>> others;
    // Deferred too, so that a system that refuses a thread costs time only.
    for (std::size_t started = 1; started < std::min(threads, count); ++started)
        others.push_back(std::async(std::launch::async | std::launch::deferred, takeWork));
    takeWork();
    for (auto& other : others)
        other.get();
}

Result<void> tryInParallel(std::size_t count,
                           const std::function<Result<void>(std::size_t)>& work) {
    std::vector<Result<void>> outcomes(count);
    parallelFor(count, [&](std::size_t at) { outcomes[at] = work(at); });
    for (const auto& outcome : outcomes)
        SPANFIRE_TRY(outcome);
    return {};
}

void inParallel(std::initializer_list<std::function<void()>> jobs) {
    parallelFor(jobs.size(), [&](std::size_t at) { jobs.begin()[at](); });
}

} // namespace spanfire
