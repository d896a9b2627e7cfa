#include "model/base/text.h"
#include "model/query/selection/selection.h"

#include <algorithm>

namespace spanfire::query {
namespace {

template <auto kMember>
Result<void> setText(Selection& selection, std::string_view value) {
    if (value.empty())
        return fail(Errc::Usage, "the name is empty");
    selection.*kMember = value;
    return {};
}

template <auto kMember>
Result<void> setSwitch(Selection& selection, std::string_view /*value*/) {
    selection.*kMember = true;
    return {};
}

template <auto kMember, auto kParse>
Result<void> setParsed(Selection& selection, std::string_view value) {
    return kParse(value).map([&](auto parsed) { selection.*kMember = parsed; });
}

template <auto kMember>
Result<void> addPattern(Selection& selection, std::string_view value) {
    return checkPattern(value).map([&] { (selection.*kMember).emplace_back(value); });
}

Result<void> addMatcher(Selection& selection, std::string_view value) {
    return parseMatcher(value).map(
        [&](const auto& matcher) { selection.where.push_back(matcher); });
}

Result<SpanId> parseSpanId(std::string_view text) {
    const auto id = spanIdFromHex(trim(text));
    if (!id || *id == SpanId{})
        return fail(Errc::Usage, "'{}' is not a span id; expected 16 hex digits, not all 0", text);
    return *id;
}

Result<TraceId> parseTraceId(std::string_view text) {
    std::string digits(trim(text));
    if (digits.size() == 16) // The 64-bit ids of Jaeger and Zipkin.
        digits.insert(0, 16, '0');
    const auto id = traceIdFromHex(digits);
    if (!id || !*id)
        return fail(Errc::Usage, "'{}' is not a trace id; expected 32 hex digits, not all 0", text);
    return *id;
}

Result<std::int64_t> parseTimeFromNow(std::string_view text) {
    return parseTime(text, nowNs());
}

} // namespace

const std::vector<SelectionFlag>& selectionFlags() {
    using S = Selection;
    static const std::vector<SelectionFlag> flags{
        {"--type", "NAME[:UNIT]", "One sample type; by default CPU time", setText<&S::type>},
        {"--kind", "KIND", "Combine profiles as delta, cumulative or snapshot; by default inferred",
         setParsed<&S::kind, parseKind>},
        {"--span", "ID", "This span and its descendants", setParsed<&S::span, parseSpanId>},
        {"--trace", "ID", "A whole trace", setParsed<&S::trace, parseTraceId>},
        {"--operation", "NAME", "Every span of this name, and their descendants",
         setText<&S::operation>},
        {"--min-duration", "TIME", "Requests, or spans of the operation, at least this long",
         setParsed<&S::minDurationNs, parseDuration>},
        {"--max-duration", "TIME", "The same, at most this long",
         setParsed<&S::maxDurationNs, parseDuration>},
        {"--own", "", "Leave out the descendants", setSwitch<&S::own>},
        {"--by-time", "", "The process's samples during those spans (approximate)",
         setSwitch<&S::byTime>},
        {"--where", "MATCHER", "KEY=VALUE, or != =~ !~ > <; repeatable", addMatcher},
        {"--from", "TIME", "RFC 3339, Unix time, or relative (-15m)",
         setParsed<&S::fromNs, parseTimeFromNow>},
        {"--to", "TIME", "The end of that range", setParsed<&S::toNs, parseTimeFromNow>},
        {"--focus", "RE", "Only stacks with a matching function", addPattern<&S::focus>},
        {"--ignore", "RE", "No stack with a matching function", addPattern<&S::ignore>},
        {"--hide", "RE", "Take matching functions out of the stacks", addPattern<&S::hide>},
    };
    return flags;
}

std::vector<std::string> toArguments(const Selection& selection) {
    std::vector<std::string> words;
    const auto add = [&](const char* flag, const std::string& value) {
        if (!value.empty())
            words.insert(words.end(), {flag, value});
    };
    const auto addIfSet = [&](const char* flag, const auto& value, auto format) {
        if (value)
            add(flag, std::string(format(*value)));
    };
    add("--type", selection.type);
    addIfSet("--kind", selection.kind, [](Kind kind) { return nameOf(kind); });
    addIfSet("--span", selection.span, [](SpanId id) { return toHex(id); });
    addIfSet("--trace", selection.trace, [](TraceId id) { return toHex(id); });
    add("--operation", selection.operation);
    addIfSet("--min-duration", selection.minDurationNs, formatExactDuration);
    addIfSet("--max-duration", selection.maxDurationNs, formatExactDuration);
    if (selection.own)
        words.emplace_back("--own");
    if (selection.byTime)
        words.emplace_back("--by-time");
    for (const auto& matcher : selection.where)
        add("--where", toText(matcher));
    addIfSet("--from", selection.fromNs, formatTime);
    addIfSet("--to", selection.toNs, formatTime);
    for (const auto& [flag, patterns] :
         {std::pair("--focus", &selection.focus), std::pair("--ignore", &selection.ignore),
          std::pair("--hide", &selection.hide)})
        for (const auto& pattern : *patterns)
            add(flag, pattern);
    return words;
}

Result<Selection> fromArguments(const std::vector<std::string>& arguments) {
    Selection selection;
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        const auto flag = std::ranges::find(selectionFlags(), *word, &SelectionFlag::name);
        if (flag == selectionFlags().end())
            return fail(Errc::Usage, "'{}' is not a selection flag", *word);
        if (!flag->valueName.empty() && ++word == arguments.end())
            return fail(Errc::Usage, "{} needs a value", flag->name);
        if (const auto applied = flag->apply(selection, *word); !applied)
            return fail(within(flag->name, applied.error()));
    }
    return selection;
}

} // namespace spanfire::query
