#include "model/query/selection/span_matches.h"

#include "model/query/selection/filter.h"

#include <algorithm>

namespace spanfire::query {

Result<void> SpanMatches::keepMatching(const std::vector<Matcher>& matchers,
                                       std::vector<SpanIndex>& spans) const {
    // A span that is picked out costs about as much as this many that are read in stored order.
    constexpr std::size_t kSpansPerPick = 8;
    for (const auto& matcher : matchers) {
        if (spans.size() * kSpansPerPick < data_->spans().size()) {
            auto filter = Filter::compile(*data_, {matcher});
            SPANFIRE_TRY(filter);
            std::erase_if(spans,
                          [&](auto span) { return !filter->accepts(subjectOf(*data_, span)); });
        } else {
            const auto passes = testAll(matcher);
            SPANFIRE_TRY(passes);
            std::erase_if(spans, [&](auto span) { return !(**passes)[raw(span)]; });
        }
    }
    return {};
}

Result<SpanMatches::Bits> SpanMatches::testAll(const Matcher& matcher) const {
    constexpr std::size_t kMostKept = 64;
    std::unique_lock lock(mutex_);
    for (const auto& [asked, bits] : latest_)
        if (asked == matcher)
            return bits;
    lock.unlock();

    auto filter = Filter::compile(*data_, {matcher});
    SPANFIRE_TRY(filter);
    auto passes = std::make_shared<std::vector<bool>>(data_->spans().size());
    for (std::uint32_t at = 0; at < passes->size(); ++at)
        (*passes)[at] = filter->accepts(subjectOf(*data_, SpanIndex{at}));

    lock.lock();
    if (latest_.size() == kMostKept)
        latest_.pop_front();
    return latest_.emplace_back(matcher, std::move(passes)).second;
}

} // namespace spanfire::query
