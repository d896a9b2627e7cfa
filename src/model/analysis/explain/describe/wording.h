#pragma once

#include "model/analysis/explain/detect/own_time.h"

#include <functional>
#include <string>

/// What all findings say in the same way.
namespace spanfire::analysis::diagnosis {

/// Gives the diff of a finding's sides, so that the finding has the figures that Compare shows.
/// Nothing if a side is empty, or if too many findings have asked.
using Comparer = std::function<std::optional<Diff>(const Sides&)>;

/// A finding whose place in the list is known. Only those that are shown get written.
struct Draft {
    Finding::Rank rank = Finding::Rank::Change;
    double weight = 0;
    std::function<Finding(const Comparer&)> write;
};

/// The service's name; "the service" where the data gives none.
std::string serviceInText(const Scope& scope, Index service);
/// "GET /cart in shop"
std::string routeInText(const Measurements& measured, Index route);
/// "applyPricing", "GET /quote on pricing", "SELECT items (SELECT * FROM items WHERE id = ?)".
std::string partInText(const LatencyParts& latency, Index part);
/// As `partInText`, with the route if others have that part too: "request handler of GET /cart".
std::string partOfRouteInText(const LatencyParts& latency, Index part, Index route);
/// "since 4.2.0", "since 14:05:09 UTC", "from 14:05:09 UTC to 14:06:00 UTC".
std::string whenInText(const Scope& scope, const Split& split, Index service);

/// "rose from 12.3 ms to 33.4 ms (2.7×)"
std::string movementOf(const Figure& figure);
/// "1", "2.5", "17"
std::string formatTimes(double count);
/// "85%"
std::string formatPercent(double share);
/// Cut at a character, with an ellipsis.
std::string shortened(std::string_view text, std::size_t mostBytes);
/// "a, b and c"; beyond the most, "a, b and 3 more".
std::string listInText(std::span<const std::string> items, std::size_t most);

/// Adds a sentence to the text. An empty one adds nothing.
void say(Finding& finding, std::string_view sentence);
/// The headline, then the cause and the figure if the finding has them.
void setTitle(Finding& finding, std::string_view headline);
/// Fills in the function and its path.
void blame(Finding& finding, const Scope& scope, const Suspect& suspect);
/// A function's label without the path that some profilers put in it. One with no name has its
/// file.
std::string functionInText(const Scope& scope, query::FrameId frame);
/// That of the finding's function; empty if it has none.
std::string functionInText(const Finding& finding, const Scope& scope);
/// Up to three different traces.
void addExample(Finding& finding, const Scope& scope, query::SpanIndex span);

/// Fills in the figure's picture with the means of equal numbers of points.
void setSeries(Figure& figure, const PerSide<Points>& sides, float Point::* field,
               double scale = 1);
/// Points whose value is the request's duration, in order of time.
Points pointsOf(const LatencyParts& latency, std::span<const Index> requests);
/// The mean latency of two groups of requests, or that of the diff's sides if there is one.
Figure latencyFigure(const PerSide<Points>& requests, const std::optional<Diff>& diff);

} // namespace spanfire::analysis::diagnosis
