#pragma once

#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"
#include "model/query/selection/selection.h"

#include <cstdint>
#include <stop_token>
#include <string_view>
#include <vector>

namespace spanfire::analysis {

/// The spans of one service that share a name. The names are views into the dataset.
struct OperationRow {
    std::string_view service;
    std::string_view name;
    std::int64_t count = 0;
    std::int64_t errors = 0;
    std::int64_t p50Ns = 0; ///< Of the durations, by nearest rank.
    std::int64_t p95Ns = 0;
    double totalNs = 0;
    double selfNs = 0;           ///< The part of `totalNs` that no child covers.
    query::Cost withDescendants; ///< Summed over the spans.
};

/// The operations of the spans that the selection's matchers, time range and band keep, the most
/// total time first. Picking spans by id or name does not narrow the table, so that the other
/// operations stay listed.
Result<std::vector<OperationRow>> operationTable(const query::Dataset& data,
                                                 const query::Selection& selection,
                                                 std::stop_token stop = {});

/// The same table for these spans, given depth first. The selection decides only how a span's cost
/// is measured.
Result<std::vector<OperationRow>> operationsOf(const query::Dataset& data,
                                               const query::Selection& selection,
                                               std::span<const query::SpanIndex> spans,
                                               std::stop_token stop = {});

} // namespace spanfire::analysis
