#include "net/sending/send.h"

#include "net/sending/courier.h"

#include <thread>

namespace spanfire::net {
namespace {

using SendClock = std::chrono::steady_clock;

/// `failingSince` is the endpoint's, so that its signals do not each wait for it in turn.
reception::Delivery sendAll(Courier& courier, exports::RequestCutter& requests,
                            std::optional<SendClock::time_point>& failingSince,
                            const SendOptions& options) {
    while (!requests.done()) {
        const auto started = SendClock::now();
        const auto setback = courier.attempt(requests);
        if (!setback) {
            failingSince.reset();
            continue;
        }
        if (!setback->isPassing)
            break;
        failingSince = failingSince.value_or(started);
        if (SendClock::now() + setback->pause - *failingSince > options.patience)
            break;
        if (options.onRetry)
            options.onRetry(courier.delivery().obstacle, setback->pause);
        std::this_thread::sleep_for(setback->pause);
    }
    auto delivery = courier.delivery();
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
        Courier courier(target);
        deliveries[target.signal] = sendAll(courier, requests, failingSince[target.name], options);
    }
    return deliveries;
}

} // namespace spanfire::net
