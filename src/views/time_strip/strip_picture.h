#pragma once

#include "model/analysis/compare/sides.h"
#include "model/query/entities/entity_services.h"
#include "model/query/metrics/metrics.h"
#include "model/query/over_time.h"

#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace spanfire::views {

/// What the strip draws.
struct StripSubject {
    enum class Kind { Automatic, Latency, Samples, Metric };

    Kind kind = Kind::Automatic;
    std::string metric;

    bool operator==(const StripSubject&) const = default;
};

struct StripQuestion {
    StripSubject subject;
    query::Selection selection;
    std::optional<TimeRange> view; ///< All of the data if it is not set.
    bool endsAtNewest = false;     ///< The view keeps its length and moves to the data's end.
    std::size_t columns = 1;
    std::size_t rows = 1;

    bool operator==(const StripQuestion&) const = default;
};

/// All that a worker prepares for the strip.
struct StripPicture {
    StripSubject subject; ///< Never `Automatic`.
    TimeRange whole;      ///< Empty if nothing has a time, and then there is no content.
    TimeRange view;
    std::int64_t originNs = 0; ///< What times that are no dates count from.
    std::variant<query::Chart, query::LatencyHeatmap> content;
    std::size_t linesLeftOut = 0;
    std::vector<query::Deploy> deploys;
    std::vector<query::MetricInfo> metrics;
    bool hasSpans = false;
    std::string sampleType; ///< Empty if there are no profiles.
};

/// The selection without the parts that must not narrow the strip: those that it sets itself (time
/// and band), and a single span or trace. During a comparison it also lacks the matchers that only
/// one side has, so that both sides stay in view.
query::Selection stripContext(query::Selection selection,
                              const std::optional<analysis::Sides>& comparison);

Result<StripPicture> stripPicture(const query::Dataset& data, const StripQuestion& question,
                                  std::stop_token stop);

} // namespace spanfire::views
