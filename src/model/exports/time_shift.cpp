#include "model/exports/time_shift.h"

#include "model/base/time.h"

namespace spanfire::exports {

void shiftTimes(data::Batch& batch, std::int64_t byNs) {
    const auto shift = [byNs](auto&... times) {
        for (auto* timeNs : {&times...})
            if (isDate(*timeNs))
                *timeNs += std::min(byNs, std::numeric_limits<std::int64_t>::max() - *timeNs);
    };
    for (auto& span : batch.spans) {
        shift(span.startNs, span.endNs);
        for (auto& event : span.events)
            shift(event.timeNs);
    }
    for (auto& profile : batch.profiles) {
        shift(profile.timeNs);
        std::ranges::for_each(profile.samples.timeNs, shift);
    }
    for (auto& record : batch.logs)
        shift(record.timeNs, record.observedNs);
    for (auto& point : batch.metrics) {
        shift(point.startNs, point.timeNs);
        for (auto& exemplar : point.exemplars)
            shift(exemplar.timeNs);
    }
}

} // namespace spanfire::exports
