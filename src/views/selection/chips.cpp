#include "views/selection/chips.h"

#include "model/base/units.h"
#include "model/query/search/search.h"
#include "model/query/selection/selection_flags.h"
#include "views/widgets/elapsed_time.h"
#include "views/widgets/labels.h"

namespace spanfire::views {
namespace {

using query::Selection;

QString rangeText(const query::Dataset& data, const Selection& selection) {
    constexpr std::int64_t kDayNs = 24 * 3600 * kSecondNs;
    const auto length =
        selection.fromNs && selection.toNs ? *selection.toNs - *selection.fromNs : kDayNs;
    const auto text = [&](std::int64_t timeNs) {
        if (const auto& undated = data.types().undatedTimeRange();
            !isDate(timeNs) && !undated.empty())
            return elapsedText(timeNs - undated.firstNs,
                               std::min(length, undated.lengthNs()) / 100);
        return clockText(timeNs, length >= kDayNs).chopped(length < 10 * kSecondNs ? 0 : 4);
    };
    if (!selection.toNs)
        return "from " + text(*selection.fromNs);
    return (selection.fromNs ? text(*selection.fromNs) + " – " : "until ") + text(*selection.toNs);
}

QString bandText(const Selection& selection) {
    const auto text = [](std::int64_t ns) { return qs(formatDuration(static_cast<double>(ns))); };
    if (!selection.maxDurationNs)
        return "≥ " + text(*selection.minDurationNs);
    return (selection.minDurationNs ? text(*selection.minDurationNs) + " – " : "≤ ") +
           text(*selection.maxDurationNs);
}

QString combinationText(query::Kind kind) {
    const char* texts[] = {"added up", "last minus first", "the latest only"};
    return texts[raw(kind)];
}

/// Nothing for a span id that has no scope.
std::optional<Chip> spanChip(const query::Dataset& data, query::SpanRef current,
                             std::optional<query::Scope> scope) {
    if (!scope)
        return std::nullopt;
    const auto span = query::findSpan(data.spans(), current);
    const auto name = span == query::kNoSpan ? qs(toHex(current.id))
                                             : qs(data.dictionary()[data.spans()[span].name]);
    return Chip{"span", name + ": " + nameOf(*scope).toLower(), true};
}

/// A part shows as its flag and value, unless it has better words or another control shows it.
std::optional<Chip> chipOf(const query::Dataset& data, const Selection& selection,
                           query::SpanRef current, const query::FlagUse& use) {
    using query::Part;
    const auto scope = query::scopeOf(data, selection, current);
    const auto flag = qs(use.flag->name.substr(2));
    const auto value = qs(use.value);
    const QString own = selection.own && !selection.span ? ": own samples" : "";
    switch (use.flag->part) {
    case Part::Type:
    case Part::Own:
        return std::nullopt;
    case Part::Matcher:
        return Chip{{}, value};
    case Part::TimeRange:
        return Chip{"time", rangeText(data, selection)};
    case Part::DurationBand:
        return Chip{"duration", bandText(selection)};
    case Part::Operation:
        return Chip{flag, value + own, scope == query::Scope::Operation};
    case Part::Trace:
        if (selection.span)
            return std::nullopt;
        return Chip{flag, traceIdText(*selection.trace) + own, scope == query::Scope::Trace};
    case Part::Span:
        return spanChip(data, current, scope);
    case Part::ByTime:
        return Chip{"time window", "approximate: includes other requests"};
    case Part::Focus:
    case Part::Ignore:
    case Part::Hide:
        return Chip{flag, qs(query::readablePattern(use.value))};
    case Part::HideLibraries:
        return Chip{"hide", "library frames"};
    case Part::Kind:
        return Chip{"profiles", combinationText(*selection.kind)};
    default:
        return Chip{flag, value};
    }
}

/// Also removes the settings that only qualified the part, such as `own`.
void removePart(AppState& state, const query::FlagUse& use) {
    auto next = without(state.selection(), use);
    if (use.flag->part == query::Part::Span) {
        next.trace.reset();
        next.own = false;
    }
    if (!next.picksSpans())
        next.own = next.byTime = false;
    state.select(std::move(next));
}

std::vector<Chip> chipsAround(const query::Dataset& data, const answers::SavedView& view,
                              query::SpanRef current) {
    std::vector<Chip> chips;
    for (const auto& use : partsOf(view.selection))
        if (auto chip = chipOf(data, view.selection, current, use)) {
            chip->remove = [use](AppState& state) { removePart(state, use); };
            chips.push_back(std::move(*chip));
        }
    if (const auto& sides = view.comparison)
        chips.push_back({"compare", qs(sides->baseLabel + " → " + sides->nextLabel), false,
                         [](AppState& state) { state.compare(std::nullopt); }});
    if (!view.frame.empty())
        chips.push_back(
            {"function", qs(view.frame), false, [](AppState& state) { state.selectFrame({}); }});
    return chips;
}

} // namespace

std::vector<Chip> chipsOf(const AppState& state) {
    return chipsAround(*state.data(), {state.selection(), state.comparison(), state.frame().name},
                       state.currentSpan());
}

std::vector<Chip> chipsOf(const query::Dataset& data, const answers::SavedView& view) {
    const auto& selection = view.selection;
    return chipsAround(data, view,
                       {selection.trace.value_or(TraceId{}), selection.span.value_or(SpanId{})});
}

QString nameOf(query::Scope scope) {
    const char* names[] = {"With descendants", "Own samples", "Whole trace",
                           "All spans of this operation"};
    return names[static_cast<int>(scope)];
}

ActionId actionIdOf(query::Scope scope) {
    const ActionId ids[] = {ActionId::ScopeDescendants, ActionId::ScopeOwn, ActionId::ScopeTrace,
                            ActionId::ScopeOperation};
    return ids[static_cast<int>(scope)];
}

} // namespace spanfire::views
