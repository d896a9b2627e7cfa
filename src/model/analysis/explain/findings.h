#pragma once

#include "model/analysis/compare/diff.h"
#include "model/analysis/explain/advice.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::analysis {

struct Finding {
    enum class Kind { Regression, Errors, SlowRequests, BlindSpot };
    /// Findings are ranked by this, and then by the time that they cost.
    enum class Rank { Change, Improvement, Standing, Unobserved };

    Kind kind = Kind::Regression;
    Rank rank = Rank::Change;
    double costNs = 0;
    std::string title; ///< A few words.
    std::string text;  ///< Sentences with figures, which stand without the title.

    std::string service;
    std::string operation; ///< The innermost span that holds the increase.
    std::string function;
    std::string functionLabel;     ///< With its file, where several functions have its name.
    std::vector<std::string> path; ///< Root first, ending in `function`.
    std::string attribute;         ///< A key.
    std::string callee;            ///< The service that was waited for.
    std::string gap;               ///< Of a blind spot: "silent", "unprofiled" or "unlinked".

    query::Selection selection;  ///< Shows the evidence.
    std::optional<Sides> sides;  ///< The comparison behind it.
    std::optional<Basis> basis;  ///< Of that comparison, unless linked samples give it.
    std::vector<TraceId> traces; ///< Examples.
    std::vector<Advice> advice;
};

/// "regression", "errors", "slow_requests", "blind_spot".
std::string_view nameOf(Finding::Kind kind);

/// What stands out in the selection, the most important first. Healthy data gives none.
/// `endpoint` is where advice tells senders to export to.
Result<std::vector<Finding>> explain(const query::Dataset& data, const query::Selection& selection,
                                     std::string_view endpoint = kDefaultEndpoint,
                                     std::stop_token stop = {});

} // namespace spanfire::analysis
