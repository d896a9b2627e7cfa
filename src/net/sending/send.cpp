#include "net/sending/send.h"

#include "net/sending/retrying_exporter.h"

#include <thread>

namespace spanfire::net {
namespace {

using SendClock = std::chrono::steady_clock;

/// `failingSince` is the endpoint's, so that its signals do not each wait for it in turn.
reception::Delivery sendAll(RetryingExporter& exporter, exports::RequestCutter& requests,
                            std::optional<SendClock::time_point>& failingSince,
                            const SendOptions& options) {
    while (!requests.done()) {
        const auto started = SendClock::now();
        const auto failure = exporter.attempt(requests);
        if (!failure) {
            failingSince.reset();
            continue;
        }
        if (!failure->isRetryable)
            break;
        failingSince = failingSince.value_or(started);
        if (SendClock::now() + failure->pause - *failingSince > options.patience)
            break;
        if (options.onRetry)
            options.onRetry(exporter.delivery().obstacle, failure->pause);
        std::this_thread::sleep_for(failure->pause);
    }
    auto delivery = exporter.delivery();
    delivery.waiting = requests.remaining();
    return delivery;
}

} // namespace

reception::Deliveries sendBatch(data::Batch batch, const std::vector<Target>& targets,
                                const SendOptions& options) {
    reception::Deliveries deliveries;
    std::map<std::string, std::optional<SendClock::time_point>> failingSince;
    for (const auto& target : targets) {
        exports::RequestCutter requests(target.signal, target.encoding(), batch,
                                        options.approximate);
        if (requests.done())
            continue;
        RetryingExporter exporter(target);
        deliveries[target.signal] = sendAll(exporter, requests, failingSince[target.name], options);
    }
    return deliveries;
}

} // namespace spanfire::net
