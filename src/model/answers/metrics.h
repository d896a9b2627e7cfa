#pragma once

#include "model/answers/answer.h"
#include "model/query/metrics/metrics.h"

#include <optional>

namespace spanfire::answers {

struct MetricsQuestion {
    query::Selection selection;
    std::string name; ///< With none, the answer lists the metrics.
};

struct MetricsAnswer : Answer {
    std::vector<query::MetricInfo> catalog;
    std::optional<query::Chart> chart; ///< Of the metric that was named.
};

Parameters parametersOf(MetricsQuestion& question);
Result<MetricsAnswer> ask(const query::Dataset& data, const MetricsQuestion& question,
                          const Context& context = {});
void writeJson(JsonWriter& json, const MetricsAnswer& answer);
Page pageOf(const MetricsAnswer& answer);

} // namespace spanfire::answers
