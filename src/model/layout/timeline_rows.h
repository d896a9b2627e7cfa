#pragma once

#include "model/query/spans/trace_waterfall.h"

#include <cstdint>
#include <set>
#include <span>
#include <vector>

/// Which rows the timeline has, and which of them show.
namespace spanfire::layout {

/// Fewer like siblings than this keep a row each.
inline constexpr std::size_t kShortestRun = 4;

/// Gives each run of siblings with one service and name a row of its own, with the siblings below
/// it. That row has their time, cost and part of the critical path together.
///
///     FindDriverIDs              FindDriverIDs
///     GetDriver                  GetDriver ×13     members: the next 13 rows
///     GetDriver          ->        GetDriver
///     ...                          ...
query::Waterfall foldRuns(const query::Dataset& data, query::Waterfall waterfall);

/// The ids of the rows that the user opened or closed. At first a span is open and a run is closed.
using ToggledRows = std::set<SpanId>;

bool isCollapsed(const query::TraceRow& row, const ToggledRows& toggled);
void setCollapsed(const query::TraceRow& row, bool collapsed, ToggledRows& toggled);

/// The rows that show, in order.
std::vector<std::uint32_t> unfoldedRows(const query::Waterfall& waterfall,
                                        const ToggledRows& toggled);

/// For each row, whether its samples are included by the selection's span or operation.
std::vector<bool> rowsInScope(const query::Dataset& data, const query::Waterfall& waterfall,
                              const query::Selection& selection);

/// The rows whose spans a `query::Search` for this text finds, in order.
std::vector<std::uint32_t> rowsFound(const query::Dataset& data, const query::Waterfall& waterfall,
                                     std::string_view typed);

} // namespace spanfire::layout
