#pragma once

#include "model/base/result.h"

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

namespace spanfire::query {

class Dataset;
struct SampleSet;
struct Selection;

/// The samples of the selection that was asked for last. The flame graph, the function table and
/// Details all ask after one click, and only the first of them scans. Any thread may use it.
class SharedSamples {
public:
    explicit SharedSamples(const Dataset& data) : data_(&data) {}

    /// As `selectSamples`, always with the tree. The set may keep its samples without being asked.
    Result<std::shared_ptr<const SampleSet>> select(const Selection& selection, bool keepSamples,
                                                    bool foldRecursion, std::stop_token stop) const;

private:
    struct Scan;

    const Dataset* data_;
    mutable std::mutex mutex_;
    mutable std::vector<std::shared_ptr<Scan>> scans_; ///< All of one selection.
};

} // namespace spanfire::query
