#include "model/query/selection/trace_scope.h"

#include "model/base/text.h"
#include "model/query/samples/samples.h"

namespace spanfire::query {
namespace {

/// Drops the parts of the selection that do not pick this span.
void admitSpan(Selection& selection, const data::Span& span, std::string_view name) {
    if (selection.operation != name)
        selection.operation.clear();
    if (selection.trace != span.trace)
        selection.trace.reset();
    if (span.durationNs() < selection.minDurationNs.value_or(0) ||
        span.durationNs() > selection.maxDurationNs.value_or(span.durationNs()))
        selection.minDurationNs = selection.maxDurationNs = std::nullopt;
    if (!selection.timeRange().overlaps({span.startNs, span.startNs + span.durationNs()}))
        selection.fromNs = selection.toNs = std::nullopt;
}

void clearPicks(Selection& selection) {
    selection.span.reset();
    selection.trace.reset();
    selection.operation.clear();
    selection.minDurationNs = selection.maxDurationNs = std::nullopt;
}

} // namespace

SpanIndex findSpan(const SpanTree& spans, SpanRef ref) {
    for (const auto span : spans.findAll(ref.id))
        if (refOf(spans[span]) == ref)
            return span;
    return spans.find(ref.id, ref.trace);
}

Selection withScope(const Dataset& data, Selection selection, SpanRef span, Scope scope) {
    const auto& spans = data.spans();
    const auto index = findSpan(spans, span);
    const auto name = index == kNoSpan ? "" : data.dictionary()[spans[index].name];
    if (index != kNoSpan)
        span.trace = spans[index].trace;
    selection.own = scope == Scope::Own;
    if (scope == Scope::Trace && span.trace) {
        clearPicks(selection);
        selection.trace = span.trace;
    } else if (scope == Scope::Operation && !name.empty()) {
        clearPicks(selection);
        selection.operation = name;
    } else {
        if (index == kNoSpan)
            clearPicks(selection);
        else
            admitSpan(selection, spans[index], name);
        selection.span = span.id;
        const bool ambiguous = span.trace && spans.findAll(span.id).size() > 1;
        selection.trace = ambiguous ? std::optional(span.trace) : std::nullopt;
    }
    return selection;
}

std::optional<Scope> scopeOf(const Dataset& data, const Selection& selection, SpanRef span) {
    if (selection.span) {
        if (selection.span != span.id)
            return std::nullopt;
        return selection.own ? Scope::Own : Scope::WithDescendants;
    }
    const auto index = findSpan(data.spans(), span);
    if (span.id == SpanId{} || index == kNoSpan)
        return std::nullopt;
    const auto& found = data.spans()[index];
    if (selection.trace)
        return selection.trace == found.trace ? std::optional(Scope::Trace) : std::nullopt;
    if (!selection.operation.empty() && selection.operation == data.dictionary()[found.name])
        return Scope::Operation;
    return std::nullopt;
}

Result<std::array<Cost, kScopes.size()>> scopeCosts(const Dataset& data, const Selection& selection,
                                                    SpanRef span, std::stop_token stop) {
    std::array<Cost, kScopes.size()> costs;
    for (const auto scope : kScopes) {
        const auto samples = selectSamples(data, withScope(data, selection, span, scope),
                                           {.buildTree = false}, stop);
        SPANFIRE_TRY(samples);
        costs[static_cast<std::size_t>(scope)] = samples->total();
    }
    return costs;
}

std::optional<SpanRef> parseSpanRef(std::string_view text) {
    const auto unwrapped = [](std::string_view word) {
        constexpr std::string_view kWrapping = " \t\r\n\"'`,";
        const auto first = word.find_first_not_of(kWrapping);
        return first == word.npos
                   ? std::string_view()
                   : word.substr(first, word.find_last_not_of(kWrapping) + 1 - first);
    };
    text = unwrapped(text);
    if (const auto cut = text.find_first_of(":="); cut != text.npos) {
        auto name = lowerCase(unwrapped(text.substr(0, cut)));
        std::erase_if(name, [](char c) { return c == '_' || c == '.' || c == '-'; });
        if (name != "traceparent" && name != "traceid" && name != "spanid")
            return std::nullopt;
        text = unwrapped(text.substr(cut + 1));
    }
    if (const auto trace = traceIdFromHex(text))
        return SpanRef{.trace = *trace};
    if (const auto id = spanIdFromHex(text))
        return SpanRef{.id = *id};
    // version-trace-span-flags, of 2, 32, 16 and 2 digits.
    if (text.size() < 55 || text[2] != '-' || text[35] != '-' || text[52] != '-')
        return std::nullopt;
    const auto trace = traceIdFromHex(text.substr(3, 32));
    const auto id = spanIdFromHex(text.substr(36, 16));
    return trace && id ? std::optional(SpanRef{*trace, *id}) : std::nullopt;
}

} // namespace spanfire::query
