#pragma once

#include "model/analysis/explain/measure/scope.h"
#include "model/query/metrics/metrics.h"

#include <map>
#include <string>
#include <vector>

namespace spanfire::analysis::diagnosis {

/// Finds the logs and metrics that changed together with an incident.
class Quotes {
public:
    /// Sorts the selected time's logs and metrics by service.
    static Result<Quotes> read(const Scope& scope);

    /// A sentence on the log pattern that appeared with the split; empty if there is none.
    std::string logsOf(Index service, const Split& split) const;
    /// A sentence on the metrics that stepped with it; empty if none did.
    std::string metricsOf(Index service, const Split& split) const;

private:
    /// One metric in all of a service's processes.
    using MetricKey = std::pair<data::StringId, data::AttributesId>;

    const Scope* scope_ = nullptr;
    std::vector<std::vector<std::uint32_t>> logs_;
    std::vector<std::map<MetricKey, std::vector<query::MetricSeries>>> metrics_;
};

} // namespace spanfire::analysis::diagnosis
