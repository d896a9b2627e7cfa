#include "views/state/handover.h"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

#include <atomic>
#include <utility>

namespace spanfire::views {
namespace {

std::atomic<unsigned> tasksStarted = 0;
std::atomic<unsigned> tasksDone = 0;
std::atomic<unsigned> tasksPosted = 0;

class PoolTask final : public QRunnable {
public:
    explicit PoolTask(std::function<void()> task) : task_(std::move(task)) {}

    void run() override {
        (void)tasksStarted.load(std::memory_order_acquire);
        std::exchange(task_, {})();
        tasksDone.fetch_add(1, std::memory_order_release);
    }

private:
    std::function<void()> task_;
};

struct TaskEvent final : QEvent {
    TaskEvent(QObject& owner, std::function<void()> work)
        : QEvent(QEvent::User), context(&owner), task(std::move(work)) {}

    QPointer<QObject> context;
    std::function<void()> task;
};

class TaskReceiver final : public QObject {
public:
    TaskReceiver() { moveToThread(QCoreApplication::instance()->thread()); }

    bool event(QEvent* event) override {
        (void)tasksPosted.load(std::memory_order_acquire);
        if (const auto* posted = dynamic_cast<TaskEvent*>(event); posted && posted->context)
            posted->task();
        return true;
    }
};

} // namespace

void startOn(QThreadPool& pool, std::function<void()> task) {
    auto* runnable = new PoolTask(std::move(task));
    tasksStarted.fetch_add(1, std::memory_order_release);
    pool.start(runnable);
}

void waitFor(QThreadPool& pool) {
    pool.waitForDone();
    (void)tasksDone.load(std::memory_order_acquire);
}

void postToUiThread(QObject& context, std::function<void()> task) {
    static auto* const kReceiver =
        new TaskReceiver; // Never destroyed: a worker may outlive `main`.
    auto* event = new TaskEvent(context, std::move(task));
    tasksPosted.fetch_add(1, std::memory_order_release);
    QCoreApplication::postEvent(kReceiver, event);
}

} // namespace spanfire::views
