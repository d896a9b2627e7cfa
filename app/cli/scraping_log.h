#pragma once

#include "model/reception/scrape_target.h"

#include <chrono>
#include <map>
#include <span>
#include <string>

namespace spanfire::cli {

/// Reports on standard error when a target cannot be scraped, and when it can again. A server that
/// is starting or restarting is given a moment first.
class ScrapingLog {
public:
    void update(std::span<const reception::ScrapeStatus> targets);
    /// Names the targets that never gave a profile.
    static void close(std::span<const reception::ScrapeStatus> targets);

private:
    struct Obstacle {
        std::string told;
        std::string latest;
        std::chrono::steady_clock::time_point since;
    };

    std::map<std::string, Obstacle> obstacles_; ///< By URL.
};

} // namespace spanfire::cli
