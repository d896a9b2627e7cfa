#include "cli/receiver_log.h"

#include "cli/command.h"
#include "model/base/units.h"
#include "model/reception/wording.h"

#include <algorithm>
#include <cstdio>

namespace spanfire::cli {

void announceListening(const reception::Settings& settings) {
    for (const auto& warning : reception::exposureWarnings(settings))
        warn("warning: " + warning);
    const auto line = fmt::format("listening grpc={} http={}\n", textOf(settings.endpoints.grpc),
                                  textOf(settings.endpoints.http));
    std::fputs(line.c_str(), stdout);
    std::fflush(stdout);
}

ReceiverLog::ReceiverLog(const core::Serving& serving)
    : serving_(serving), dropped_(serving.workspace().dropped()) {}

void ReceiverLog::tellRefusals(const reception::Status& status) {
    constexpr std::size_t kMaxLinesPerMinute = 60;
    const auto now = Clock::now();
    std::erase_if(toldAt_,
                  [&](const auto& told) { return now - told.second > std::chrono::minutes(1); });
    if (untold_ == 0)
        firstUntold_ = now;
    const auto fresh = status.refused + status.partlyRefused - refused_;
    refused_ += fresh;
    untold_ += fresh;
    for (auto at = std::min<std::size_t>(fresh, status.refusals.size()); at-- > 0;) {
        const auto& refusal = status.refusals[at];
        if (toldAt_.size() < kMaxLinesPerMinute && toldAt_.emplace(refusal.reason, now).second) {
            warn(reception::describeRefusal(refusal));
            --untold_;
        }
    }
    if (now - firstUntold_ > std::chrono::minutes(1))
        tellRepeats();
}

void ReceiverLog::tellRepeats() {
    if (untold_ > 0)
        warn(fmt::format("refused {}, wholly or in part",
                         countOf(std::exchange(untold_, 0), "more request")));
}

void ReceiverLog::update() {
    const auto status = serving_.receiver().status();
    tellRefusals(status);
    if (const auto failure = serving_.workspace().writeFailure();
        std::exchange(couldStore_, !failure) != !failure)
        warn(failure ? "refusing all data: " + failure->message : "storing data again");
    if (const auto dropped = serving_.workspace().dropped();
        dropped != std::exchange(dropped_, dropped))
        warn(reception::describe(dropped));
    if (std::exchange(tlsObstacle_, status.tlsObstacle) != status.tlsObstacle)
        warn(tlsObstacle_.empty() ? "using the changed TLS files" : tlsObstacle_);
    forwarding_.update(status.forwarded);
    scraping_.update(status.scraped);
}

void ReceiverLog::close() {
    update();
    tellRepeats();
    const auto status = serving_.receiver().status();
    forwarding_.close(status.forwarded);
    ScrapingLog::close(status.scraped);
}

} // namespace spanfire::cli
