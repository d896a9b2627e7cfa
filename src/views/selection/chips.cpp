#include "views/selection/chips.h"

#include "model/base/units.h"
#include "views/widgets/labels.h"

#include <QRegularExpression>

namespace spanfire::views {
namespace {

using query::Selection;

QString rangeText(const Selection& selection) {
    constexpr std::int64_t kDayNs = 24 * 3600 * kSecondNs;
    const auto length =
        selection.fromNs && selection.toNs ? *selection.toNs - *selection.fromNs : kDayNs;
    const auto text = [&](std::int64_t timeNs) {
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

class ChipList {
public:
    explicit ChipList(AppState& state) : state_(state), selection_(state.selection()) {}

    std::vector<Chip> build() && {
        for (const auto& matcher : selection_.where)
            add({}, qs(query::toText(matcher)),
                [=](Selection& s) { std::erase(s.where, matcher); });
        if (selection_.hasTimeRange())
            add("time", rangeText(selection_),
                [](Selection& s) { s.fromNs = s.toNs = std::nullopt; });
        if (selection_.hasBand())
            add("duration", bandText(selection_),
                [](Selection& s) { s.minDurationNs = s.maxDurationNs = std::nullopt; });
        addSpans();
        if (selection_.byTime)
            add("time window", "approximate: includes other requests",
                [](Selection& s) { s.byTime = false; });
        addPatterns("focus", &Selection::focus);
        addPatterns("ignore", &Selection::ignore);
        addPatterns("hide", &Selection::hide);
        if (selection_.kind)
            add("combined as", qs(query::nameOf(*selection_.kind)),
                [](Selection& s) { s.kind.reset(); });
        auto* state = &state_;
        if (const auto& sides = state_.comparison())
            chips_.push_back({"compare", sides->baseLabel + " → " + sides->nextLabel, false,
                              [state] { state->compare(std::nullopt); }});
        if (!state_.frame().name.empty())
            chips_.push_back(
                {"frame", qs(state_.frame().name), false, [state] { state->selectFrame({}); }});
        return std::move(chips_);
    }

private:
    Chip& add(const QString& kind, const QString& text,
              const std::function<void(Selection&)>& remove) {
        return chips_.emplace_back(Chip{kind, text, false, [state = &state_, remove] {
                                            auto next = state->selection();
                                            remove(next);
                                            if (!next.picksSpans())
                                                next.own = next.byTime = false;
                                            state->select(std::move(next));
                                        }});
    }

    void addSpans() {
        const auto& data = *state_.data();
        const auto scope = query::scopeOf(data, selection_, state_.currentSpan());
        const QString own = selection_.own && !selection_.span ? ": own samples" : "";
        if (!selection_.operation.empty())
            add("operation", qs(selection_.operation) + own, [](Selection& s) {
                s.operation.clear();
            }).hasScopes = scope == query::Scope::Operation;
        if (selection_.trace && !selection_.span)
            add("trace", qs(toHex(*selection_.trace)) + own, [](Selection& s) {
                s.trace.reset();
            }).hasScopes = scope == query::Scope::Trace;
        if (!selection_.span || !scope)
            return;
        const auto span = data.spans().find(*selection_.span, selection_.trace.value_or(TraceId{}));
        const auto name = span == query::kNoSpan ? qs(toHex(*selection_.span))
                                                 : qs(data.dictionary()[data.spans()[span].name]);
        add("span", name + ": " + nameOf(*scope).toLower(), [](Selection& s) {
            s.span.reset();
            s.trace.reset();
            s.own = false;
        }).hasScopes = true;
    }

    void addPatterns(const QString& kind, std::vector<std::string> Selection::* list) {
        for (const auto& pattern : selection_.*list)
            add(kind, patternText(pattern), [=](Selection& s) { std::erase(s.*list, pattern); });
    }

    AppState& state_;
    const Selection& selection_;
    std::vector<Chip> chips_;
};

} // namespace

std::vector<Chip> chipsOf(AppState& state) {
    return ChipList(state).build();
}

QString nameOf(query::Scope scope) {
    const char* names[] = {"With descendants", "Own samples", "Whole trace",
                           "All spans of this operation"};
    return names[static_cast<int>(scope)];
}

QString actionIdOf(query::Scope scope) {
    const char* ids[] = {"scope.descendants", "scope.own", "scope.trace", "scope.operation"};
    return ids[static_cast<int>(scope)];
}

} // namespace spanfire::views
