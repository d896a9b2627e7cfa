#pragma once

#include "cli/forwarding_log.h"
#include "cli/scraping_log.h"
#include "core/serving.h"

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace spanfire::cli {

/// Prints the line that scripts wait for, after any warning about the addresses.
void announceListening(const reception::Settings& settings);

/// Reports on standard error what a receiver refused and dropped. A failure that keeps recurring
/// for one reason is printed once a minute, and its repeats are counted.
class ReceiverLog {
public:
    explicit ReceiverLog(const core::Serving& serving);

    /// Prints what is new since the last call.
    void update();
    /// Prints all that is left to say of a receiver that has stopped.
    void close();

private:
    using Clock = std::chrono::steady_clock;

    void tellRefusals(const reception::Status& status);
    void tellRepeats();

    const core::Serving& serving_;
    std::int64_t refused_ = 0; ///< Wholly or partly.
    std::int64_t untold_ = 0;
    Clock::time_point firstUntold_;
    store::Dropped dropped_;
    bool couldStore_ = true;
    std::string tlsObstacle_;
    ForwardingLog forwarding_;
    ScrapingLog scraping_;
    std::map<std::string, Clock::time_point> toldAt_; ///< By reason.
};

} // namespace spanfire::cli
