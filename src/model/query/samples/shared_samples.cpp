#include "model/query/samples/shared_samples.h"

#include "model/query/samples/samples.h"

#include <algorithm>

namespace spanfire::query {

struct SharedSamples::Scan {
    Selection selection;
    SampleOptions options;
    std::mutex mutex; ///< Held by whoever scans. If that is cancelled, the next one starts anew.
    std::shared_ptr<const SampleSet> samples;
};

Result<std::shared_ptr<const SampleSet>> SharedSamples::select(const Selection& selection,
                                                               bool keepSamples, bool foldRecursion,
                                                               std::stop_token stop) const {
    if (stop.stop_requested()) // An outdated question must not displace the current one.
        return cancelled();
    std::vector<std::shared_ptr<Scan>> outdated; // Freed outside the lock.
    std::unique_lock lock(mutex_);
    if (!scans_.empty() && scans_.front()->selection != selection)
        outdated.swap(scans_);
    const auto found = std::ranges::find_if(scans_, [&](const auto& each) {
        return each->options.foldRecursion == foldRecursion &&
               (each->options.keepSamples || !keepSamples);
    });
    const auto scan =
        found != scans_.end()
            ? *found
            : scans_.emplace_back(new Scan{
                  selection, {.keepSamples = keepSamples, .foldRecursion = foldRecursion}});
    lock.unlock();
    outdated.clear();

    const std::scoped_lock scanning(scan->mutex);
    if (scan->samples)
        return scan->samples;
    return selectSamples(*data_, selection, scan->options, stop).map([&](SampleSet set) {
        return scan->samples = std::make_shared<const SampleSet>(std::move(set));
    });
}

} // namespace spanfire::query
