#pragma once

#include "cli/forwarding_log.h"
#include "core/serving.h"

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace spanfire::cli {

/// Prints the line that scripts wait for, after any warning about the addresses.
void announceListening(const reception::Settings& settings);

/// Reports on standard error what a receiver refused and dropped. A failure that keeps recurring
/// for one reason is printed at most once a minute.
class ReceiverLog {
public:
    explicit ReceiverLog(const core::Serving& serving);

    /// Prints what is new since the last call.
    void update();
    /// Prints all that is left to say of a receiver that has stopped.
    void close();

private:
    const core::Serving& serving_;
    std::int64_t refused_ = 0;
    store::Dropped dropped_;
    bool couldStore_ = true;
    ForwardingLog forwarding_;
    std::map<std::string, std::chrono::steady_clock::time_point> toldAt_; ///< By reason.
};

} // namespace spanfire::cli
