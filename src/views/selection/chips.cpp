#include "views/selection/chips.h"

#include "model/base/units.h"
#include "model/query/selection/selection_flags.h"
#include "views/widgets/elapsed_time.h"
#include "views/widgets/labels.h"

#include <QRegularExpression>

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

/// The function's name if the pattern is `exactPattern` of one.
QString patternText(const std::string& pattern) {
    static const QRegularExpression escape(R"(\\(.))");
    const auto name = qs(pattern).mid(1).chopped(pattern.size() > 1 ? 1 : 0).replace(escape, "\\1");
    return query::exactPattern(name.toStdString()) == pattern ? name : qs(pattern);
}

/// Nothing for a span id that has no scope.
std::optional<Chip> spanChip(const AppState& state, std::optional<query::Scope> scope) {
    if (!scope)
        return std::nullopt;
    const auto& data = *state.data();
    const auto& selection = state.selection();
    const auto span = query::findSpan(data.spans(), state.currentSpan());
    const auto name = span == query::kNoSpan ? qs(toHex(*selection.span))
                                             : qs(data.dictionary()[data.spans()[span].name]);
    return Chip{"span", name + ": " + nameOf(*scope).toLower(), true};
}

/// A part shows as its flag and value, unless it has better words or another control shows it.
std::optional<Chip> chipOf(const AppState& state, const query::FlagUse& use) {
    using query::Part;
    const auto& selection = state.selection();
    const auto scope = query::scopeOf(*state.data(), selection, state.currentSpan());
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
        return Chip{"time", rangeText(*state.data(), selection)};
    case Part::DurationBand:
        return Chip{"duration", bandText(selection)};
    case Part::Operation:
        return Chip{flag, value + own, scope == query::Scope::Operation};
    case Part::Trace:
        if (selection.span)
            return std::nullopt;
        return Chip{flag, value + own, scope == query::Scope::Trace};
    case Part::Span:
        return spanChip(state, scope);
    case Part::ByTime:
        return Chip{"time window", "approximate: includes other requests"};
    case Part::Focus:
    case Part::Ignore:
    case Part::Hide:
        return Chip{flag, patternText(use.value)};
    case Part::HideLibraries:
        return Chip{"hide", "library frames"};
    case Part::Kind:
        return Chip{"combined as", value};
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

} // namespace

std::vector<Chip> chipsOf(AppState& state) {
    std::vector<Chip> chips;
    for (const auto& use : partsOf(state.selection()))
        if (auto chip = chipOf(state, use)) {
            chip->remove = [&state, use] { removePart(state, use); };
            chips.push_back(std::move(*chip));
        }
    if (const auto& sides = state.comparison())
        chips.push_back({"compare", qs(sides->baseLabel + " → " + sides->nextLabel), false,
                         [&state] { state.compare(std::nullopt); }});
    if (!state.frame().name.empty())
        chips.push_back(
            {"frame", qs(state.frame().name), false, [&state] { state.selectFrame({}); }});
    return chips;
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
