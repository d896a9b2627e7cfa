#pragma once

#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"
#include "model/query/selection/selection.h"

#include <array>
#include <optional>
#include <stop_token>
#include <string_view>

/// Widening and narrowing a selection around one span.
namespace spanfire::query {

/// A span by its ids, which outlive a dataset. Either may be zero if it is not known.
struct SpanRef {
    TraceId trace;
    SpanId id{};
    /// Start and kind tell a client from a server with the same id. They are known only where the
    /// reference was made from a span, and not from ids alone.
    std::int64_t startNs = 0;
    data::SpanKind kind{};

    bool operator==(const SpanRef&) const = default;
};

inline SpanRef refOf(const data::Span& span) {
    return {span.trace, span.id, span.startNs, span.kind};
}

/// `kNoSpan` if the data has no span with these ids.
SpanIndex findSpan(const SpanTree& spans, SpanRef ref);

enum class Scope { WithDescendants, Own, Trace, Operation };
inline constexpr std::array kScopes{Scope::WithDescendants, Scope::Own, Scope::Trace,
                                    Scope::Operation};

/// The selection around this span. Filters stay; a part that picks spans stays only if it picks
/// this one. A span that the data lacks has no operation, and is selected with its descendants.
Selection withScope(const Dataset& data, Selection selection, SpanRef span, Scope scope);

/// Nothing if the selection is not about this span.
std::optional<Scope> scopeOf(const Dataset& data, const Selection& selection, SpanRef span);

/// What each of `kScopes` would hold.
Result<std::array<Cost, kScopes.size()>> scopeCosts(const Dataset& data, const Selection& selection,
                                                    SpanRef span, std::stop_token stop = {});

/// A trace id, a span id or a W3C `traceparent`, as people paste them: in either case, in quotes,
/// or after the header's name.
std::optional<SpanRef> parseSpanRef(std::string_view text);

} // namespace spanfire::query
