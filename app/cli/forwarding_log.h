#pragma once

#include "model/reception/delivery.h"

#include <chrono>
#include <map>
#include <set>
#include <string>

namespace spanfire::cli {

/// Tells standard error what holds forwarding up and what it has lost. A loss that keeps growing
/// costs a line a minute.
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

    /// False if the line was told already, or another on this topic less than `quiet` ago.
    bool tell(const std::string& topic, const std::string& line, std::chrono::seconds quiet);

    std::map<std::string, Told> told_; ///< By topic.
    std::set<formats::otlp::Signal> heldUp_;
};

} // namespace spanfire::cli
