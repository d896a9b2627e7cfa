#pragma once

#include "model/reception/status.h"

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>

namespace spanfire::net {

/// Adds up exchanges, in bounded memory. Any thread may call it.
class Statistics {
public:
    using Clock = std::chrono::steady_clock;

    void record(reception::Exchange exchange, Clock::time_point now = Clock::now());
    reception::Status status(Clock::time_point now = Clock::now()) const;

private:
    struct Second {
        Clock::time_point start;
        std::array<std::int64_t, reception::kSignals.size()> added{};
    };

    mutable std::mutex mutex_;
    reception::Status status_;
    std::deque<Second> seconds_; ///< The latest in which something was accepted, oldest first.
};

} // namespace spanfire::net
