#include "views/state/workers.h"

#include "model/base/out_of_memory.h"
#include "views/state/handover.h"

#include <QCoreApplication>
#include <QThread>

#include <algorithm>

#ifdef __linux__
#include <unistd.h>
#endif

namespace spanfire::views {

void yieldToUiThread() {
    // Qt's thread priorities do nothing under Linux, which keeps a niceness for each thread
    // instead.
#ifdef __linux__
    constexpr int kNicer = 10;
    [[maybe_unused]] thread_local const int niceness = ::nice(kNicer);
#else
    QThread::currentThread()->setPriority(QThread::LowPriority);
#endif
}

void offUiThread(std::function<void()> function) {
    const auto* application = QCoreApplication::instance();
    auto* pool = QThreadPool::globalInstance();
    if (application && pool && QThread::currentThread() == application->thread())
        startOn(*pool, std::move(function));
    else
        function();
}

Workers::Workers() {
    // More than the cores, so that a click is not queued behind a long analysis.
    pool_.setMaxThreadCount(std::max(8, QThread::idealThreadCount()));
}

Workers::~Workers() {
    pool_.clear();
    waitFor(pool_);
}

void Workers::post(QObject* context, QThreadPool* pool, const Delivery& abandoned,
                   std::function<Delivery()> job) {
    ++pending_;
    startOn(pool ? *pool : pool_, [this, abandoned, job = std::move(job),
                                   alive = QPointer(context)] {
        yieldToUiThread();
        auto deliver = [this, abandoned, alive,
                        delivery = catchOutOfMemory([&]() -> Result<Delivery> { return job(); })] {
            const auto delivered = catchOutOfMemory([&] {
                if (const auto& next = delivery ? *delivery : abandoned; alive && next)
                    next();
                return Result<void>();
            });
            if (!delivery || !delivered)
                emit outOfMemory();
            if (--pending_ == 0)
                emit idle();
        };
        postToUiThread(*this, std::move(deliver));
    });
}

} // namespace spanfire::views
