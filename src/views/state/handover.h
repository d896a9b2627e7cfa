#pragma once

#include <functional>

class QObject;
class QThreadPool;

/// Passing work between threads. Qt orders these steps in code that ThreadSanitizer cannot see, so
/// these functions state the order again. Use them instead of Qt's own.
namespace spanfire::views {

void startOn(QThreadPool& pool, std::function<void()> task);
/// Until all that was started on the pool is done.
void waitFor(QThreadPool& pool);
/// From any thread. The task is dropped if `context` is destroyed first.
void postToUiThread(QObject& context, std::function<void()> task);

} // namespace spanfire::views
