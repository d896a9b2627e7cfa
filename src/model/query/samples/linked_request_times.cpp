#include "model/query/samples/linked_request_times.h"

namespace spanfire::query {

LinkedRequestTimes::LinkedRequestTimes(const store::Snapshot& snapshot, const SpanTree& spans,
                                       const Links& links)
    : byProfile_(snapshot.profiles.size()) {
    for (std::uint32_t at = 0; at < spans.size(); ++at) {
        const SpanIndex span{at};
        const auto request = spans.requestOf(span);
        for (const auto run : links.runsOf(span))
            byProfile_[run.profile][spans[span].resource].include(
                spans[request == kNoSpan ? span : request].startNs);
    }
}

} // namespace spanfire::query
