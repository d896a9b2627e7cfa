#pragma once

#include "model/analysis/compare/diff.h"

#include <vector>

namespace spanfire::analysis {

/// Numbers the operations of some requests. An operation is a span name in a service.
class OperationIndex {
public:
    OperationIndex(const query::Dataset& data, const PerSide<const Requests*>& sides);

    std::size_t size() const { return rows_.size(); }
    /// The span must be one of the requests'.
    std::uint32_t of(query::SpanIndex span) const { return bySpan_[raw(span)]; }
    /// A row for each operation, with its `Change` members not filled in.
    const std::vector<OperationChange>& rows() const { return rows_; }

private:
    std::vector<OperationChange> rows_;
    std::vector<std::uint32_t> bySpan_;
};

/// Each operation's self time per request; then one more entry, the duration of a request.
Result<std::vector<Change>> compareTimes(const query::SpanTree& tree, const OperationIndex& table,
                                         const PerSide<const Requests*>& sides, const Mix& mix,
                                         double alpha, std::stop_token stop);

} // namespace spanfire::analysis
