#pragma once

#include "model/query/selection/selection.h"
#include "model/query/spans/span_tree.h"

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace spanfire::query {

class Dataset;

/// Tests the spans of one dataset against matchers. Views and analyses ask the same few again and
/// again, so the latest answers are kept, at a bit a span. Any thread may use it.
class SpanMatches {
public:
    explicit SpanMatches(const Dataset& data) : data_(&data) {}

    /// Drops the spans that fail any of the matchers.
    Result<void> keepMatching(const std::vector<Matcher>& matchers,
                              std::vector<SpanIndex>& spans) const;

private:
    using Bits = std::shared_ptr<const std::vector<bool>>; ///< By span.

    Result<Bits> testAll(const Matcher& matcher) const;

    const Dataset* data_;
    mutable std::mutex mutex_;
    mutable std::deque<std::pair<Matcher, Bits>> latest_;
};

} // namespace spanfire::query
