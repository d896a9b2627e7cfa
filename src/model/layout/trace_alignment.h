#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"
#include "model/query/selection/trace_scope.h"

#include <optional>
#include <stop_token>
#include <vector>

namespace spanfire::layout {

/// The same step of two traces, or a step that only one of them has.
struct AlignedRow {
    struct Side {
        query::SpanIndex span = query::kNoSpan;
        TimeRange time; ///< From the start of its side; empty without a span.
        std::int64_t selfNs = 0;

        explicit operator bool() const { return span != query::kNoSpan; }
    };

    Side base;
    Side next;
    std::uint32_t depth = 0;

    query::SpanIndex anySpan() const { return next ? next.span : base.span; }
    std::int64_t changeNs() const { return next.time.lengthNs() - base.time.lengthNs(); }
    std::int64_t selfChangeNs() const { return next.selfNs - base.selfNs; }
};

/// Two traces as one waterfall, depth first. Under two spans that are paired, the children pair up
/// by service and name: the first with the first, the second with the second.
///
///     base           new            rows
///     GET /cart      GET /cart      GET /cart   both
///       auth           SELECT         auth      base only
///       SELECT         SELECT         SELECT    both
///                                     SELECT    new only
struct TraceAlignment {
    std::vector<AlignedRow> rows;
    std::int64_t baseNs = 0; ///< From a side's first start to its last end.
    std::int64_t nextNs = 0;
    std::int64_t onlyInBase = 0;
    std::int64_t onlyInNext = 0;
};

/// Whether a side of a comparison is one trace, or one span with its descendants.
bool isOneTrace(const query::Selection& side);

/// Of each side, only `span` and `trace` count. Fails if the data lacks one of them.
Result<TraceAlignment> alignTraces(const query::Dataset& data, const query::Selection& base,
                                   const query::Selection& next, std::stop_token stop = {});

/// The span of median duration among the others of its service, name and kind; among those that did
/// not fail, if there are any. It is from another trace. Fails if there is none.
Result<query::SpanRef> typicalSpanLike(const query::Dataset& data, query::SpanRef span);

} // namespace spanfire::layout
