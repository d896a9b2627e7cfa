#pragma once

#include "model/data/batch.h"
#include "model/reception/delivery.h"
#include "net/sending/target.h"

#include <chrono>
#include <functional>

namespace spanfire::net {

struct SendOptions {
    /// How long an endpoint may keep failing before the rest of its data is left unsent.
    std::chrono::milliseconds patience = std::chrono::seconds(30);
    bool approximate = false; ///< The samples were selected by time.
    /// Called before each pause, with the reason for it.
    std::function<void(const std::string& obstacle, std::chrono::milliseconds pause)> onRetry;
};

/// Sends each target's signal in turn, and blocks until that is done or given up. What was not sent
/// is `waiting`. The result lacks the signals that the batch has no records of.
reception::Deliveries sendBatch(data::Batch batch, const std::vector<Target>& targets,
                                const SendOptions& options = {});

} // namespace spanfire::net
