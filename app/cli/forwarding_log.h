#pragma once

#include "model/reception/delivery.h"

#include <chrono>
#include <map>
#include <set>
#include <string>

namespace spanfire::cli {

/// Reports on standard error why forwarding is delayed and what it has lost. A loss that keeps
/// growing is printed at most once a minute.
class ForwardingLog {
public:
    /// Prints what is new since the last call.
    void update(const reception::Deliveries& deliveries);
    /// Prints what was held back, and what still waits.
    void close(const reception::Deliveries& deliveries);

private:
    struct Told {
        std::string line;
        std::chrono::steady_clock::time_point at;
    };

    /// Prints the line, unless it was printed already or another on this topic was less than
    /// `quiet` ago. Returns whether it did.
    bool tell(const std::string& topic, const std::string& line, std::chrono::seconds quiet);

    std::map<std::string, Told> told_; ///< By topic.
    std::set<formats::otlp::Signal> heldUp_;
};

} // namespace spanfire::cli
