#include "cli/scraping_log.h"

#include "cli/command.h"
#include "model/reception/wording.h"

namespace spanfire::cli {

void ScrapingLog::update(std::span<const reception::ScrapeStatus> targets) {
    constexpr auto kPatience = std::chrono::seconds(2);
    const auto now = std::chrono::steady_clock::now();
    for (const auto& target : targets) {
        auto& [told, latest, since] = obstacles_[target.url];
        if (std::exchange(latest, target.obstacle) != target.obstacle)
            since = now;
        if (latest == told || now - since < kPatience)
            continue;
        told = latest;
        warn(told.empty() ? "now scraping " + target.url : reception::describeObstacle(target));
    }
}

void ScrapingLog::close(std::span<const reception::ScrapeStatus> targets) {
    for (const auto& target : targets)
        if (target.profiles == 0)
            warn(fmt::format("no profile came from {}: {}", target.url,
                             target.obstacle.empty() ? "it did not answer in time"
                                                     : target.obstacle));
}

} // namespace spanfire::cli
