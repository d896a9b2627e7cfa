#include "net/otlp/statistics.h"

#include "model/base/time.h"

namespace spanfire::net {
namespace {

constexpr std::size_t kKeptExchanges = 50;
constexpr int kRateSeconds = 10;

void remember(std::deque<reception::Exchange>& latest, reception::Exchange exchange) {
    latest.push_front(std::move(exchange));
    if (latest.size() > kKeptExchanges)
        latest.pop_back();
}

void addTo(reception::Arrivals& sums, const reception::Exchange& exchange) {
    if (exchange.refused) {
        ++sums.refused;
        return;
    }
    ++sums.requests;
    sums.bytes += exchange.bytes;
    sums.added += exchange.added;
    sums.repeated += exchange.repeated;
    sums.rejected += exchange.rejected;
    sums.lastNs = exchange.timeNs;
    if (!exchange.revision.empty())
        sums.revisions.insert(exchange.revision);
}

} // namespace

void Statistics::record(reception::Exchange exchange, Clock::time_point now) {
    exchange.timeNs = nowNs();
    const std::scoped_lock lock(mutex_);
    if (exchange.signal)
        addTo(status_.of(*exchange.signal), exchange);
    if (exchange.refused) {
        ++status_.refused;
        remember(status_.refusals, std::move(exchange));
        return;
    }
    if (exchange.rejected > 0) {
        ++status_.partlyRefused;
        remember(status_.refusals, exchange);
    }
    if (seconds_.empty() || now - seconds_.back().start >= std::chrono::seconds(1))
        seconds_.push_back({now});
    if (seconds_.size() > kRateSeconds + 1)
        seconds_.pop_front();
    if (exchange.signal)
        seconds_.back().added[static_cast<std::size_t>(*exchange.signal)] += exchange.added;
    remember(status_.accepted, std::move(exchange));
}

reception::Status Statistics::status(Clock::time_point now) const {
    const std::scoped_lock lock(mutex_);
    auto status = status_;
    for (const auto& second : seconds_)
        if (now - second.start < std::chrono::seconds(kRateSeconds))
            for (std::size_t at = 0; at < second.added.size(); ++at)
                status.arrivals[at].perSecond +=
                    static_cast<double>(second.added[at]) / kRateSeconds;
    return status;
}

} // namespace spanfire::net
