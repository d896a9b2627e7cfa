#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <thread>

namespace spanfire::test {

/// Polls for something that another thread or process will make true. Throws after two minutes.
inline void waitUntil(const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline)
            throw std::runtime_error("waited in vain");
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

} // namespace spanfire::test
