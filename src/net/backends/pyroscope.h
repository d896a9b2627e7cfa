#pragma once

#include "model/base/ids.h"
#include "model/coverage/intervals.h"
#include "net/backends/api_client.h"
#include "net/backends/label_selector.h"
#include "net/backends/merged_stacks.h"

namespace spanfire::net {

using SeriesLabels = std::map<std::string, std::string>;

inline constexpr const char* kServiceLabel = "service_name";
inline constexpr const char* kTypeLabel = "__profile_type__";

/// How much a merged profile says of each frame.
enum class FrameDetail { Lines, Names };

/// What a server gives for a list of spans.
enum class SpanSupport { Lines, Names, None };

struct MergeQuery {
    std::string typeId; ///< "process_cpu:cpu:nanoseconds:cpu:nanoseconds".
    LabelSelector selector;
    std::int64_t firstMs = 0; ///< Both ends are included.
    std::int64_t lastMs = 0;
    std::span<const SpanId> spans; ///< Empty for all samples.
    FrameDetail detail = FrameDetail::Lines;
    std::int64_t maxNodes = 1 << 16;
};

/// Pyroscope's query API. Any thread may call it.
class Pyroscope {
public:
    Pyroscope(Endpoint endpoint, ClientOptions options)
        : client(std::move(endpoint), std::move(options)) {}

    /// The distinct values that the series have for these labels.
    Result<std::set<SeriesLabels>> series(const LabelSelector& selector,
                                          std::span<const std::string> labels,
                                          coverage::Interval time);
    Result<std::set<std::string>> services(const LabelSelector& selector, coverage::Interval time);
    Result<StackSums> merge(const MergeQuery& query, MergedStacks& stacks);
    /// The ends of the steps in which there are profiles, in nanoseconds.
    Result<std::set<std::int64_t>> busySteps(const std::string& typeId,
                                             const LabelSelector& selector, coverage::Interval time,
                                             std::int64_t stepNs);

    /// An older server ignores a list of spans and sends all samples, so this asks, once, for a
    /// span that does not exist. Nothing if that is still open, since the query has no samples to
    /// try it on.
    Result<std::optional<SpanSupport>> spanSupport(MergeQuery query);

    ApiClient client;

private:
    Result<HttpReply> callMerge(const MergeQuery& query, std::vector<int> alsoExpected);
    Result<StackSums> decodeMerge(const MergeQuery& query, std::string_view reply,
                                  MergedStacks& stacks) const;

    std::mutex probing_;
    std::optional<SpanSupport> spanSupport_;
};

} // namespace spanfire::net
