#pragma once

#include "model/analysis/compare/diff.h"
#include "model/analysis/explain/findings.h"

#include <optional>
#include <span>
#include <vector>

/// What the searches behind `explain` share. There is a file for each kind of finding.
namespace spanfire::analysis {

/// One service, as far as it is selected.
struct ServiceScope {
    query::Service service;     ///< Has only the deploys whose two versions are both selected.
    query::Selection selection; ///< The user's, narrowed to the service.
    std::vector<query::SpanIndex> spans; ///< Depth first.
};

struct ExplainContext {
    const query::Dataset& data;
    query::Selection selection;
    std::string_view endpoint;
    std::stop_token stop;
    std::vector<query::Activity> activities;
    std::vector<ServiceScope> services;
};

Result<std::vector<Finding>> findRegressions(const ExplainContext& context);
Result<std::vector<Finding>> findSlowRequests(const ExplainContext& context);
Result<std::vector<Finding>> findErrors(const ExplainContext& context);
Result<std::vector<Finding>> findBlindSpots(const ExplainContext& context);

/// A diff, or nothing where a side turns out to be empty.
Result<std::optional<Diff>> diffIfPossible(const ExplainContext& context, const Sides& sides,
                                           DiffOptions options);

/// The service's name; "the service" where the data gives none.
std::string nameInText(const ServiceScope& scope);
/// "14:05:09 UTC"
std::string clockTime(std::int64_t timeNs);
/// "waiting for GET /stock (inventory)", or "in applyPricing".
std::string whereTimeWent(const OperationChange& operation);
/// The operation whose self time rose most, significantly; null if there is none.
const OperationChange* slowestOperation(const Diff& diff, bool callsOnly = false);
/// Fills in the function, its path and its operation.
void blame(Finding& finding, const Cause& cause);

/// A range of positions in a series; `end` is excluded.
struct Episode {
    std::size_t first = 0;
    std::size_t end = 0;
    double threshold = 0; ///< Midway between the means inside and outside.
};

/// The range in which the values are highest compared with the rest. Its significance is not
/// tested.
std::optional<Episode> highestStretch(std::span<const double> values);
/// The logarithm of the p-value that such a range must beat, corrected for its being the best of
/// all ranges in a series of this length.
double logLevelForStretch(double alpha, std::size_t length);

} // namespace spanfire::analysis
