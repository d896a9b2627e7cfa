#pragma once

#include "model/analysis/explain/describe/quotes.h"
#include "model/analysis/explain/describe/wording.h"
#include "model/analysis/explain/detect/incidents.h"

/// The findings of each sort. A draft refers to its arguments, which must outlive it.
namespace spanfire::analysis::diagnosis {

Draft draftOf(const Measurements& measured, const Quotes& quotes, const Incident& incident);

/// For each route, its requests in its service's latest version and outside any incident, which has
/// been told already.
std::vector<std::vector<Index>> untroubledRequests(const Measurements& measured,
                                                   std::span<const Incident> incidents);

/// N+1, serial calls, retries and failures, which need no earlier time to compare with.
std::vector<Draft> draftCallPatterns(const Measurements& measured,
                                     const std::vector<std::vector<Index>>& requestsByRoute);

/// Groups of requests that are always slower than the others of their route.
Result<std::vector<Draft>> draftSlowGroups(const Measurements& measured,
                                           const std::vector<std::vector<Index>>& requestsByRoute);

/// `endpoint` is where advice tells senders to export to.
std::vector<Draft> draftBlindSpots(const Measurements& measured, std::string_view endpoint);

} // namespace spanfire::analysis::diagnosis
