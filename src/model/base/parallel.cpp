#include "model/base/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <vector>

namespace spanfire {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1)
        return work(0);
    // Isolated, so that a thread which waits here does not steal an outer job. That job might need
    // a lock, or an index, which the thread itself holds.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); });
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
