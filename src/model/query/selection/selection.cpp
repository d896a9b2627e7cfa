#include "model/query/selection/selection.h"

#include "model/base/text.h"
#include "model/query/selection/pattern.h"
#include "model/query/selection/value_check.h"

#include <algorithm>
#include <array>

namespace spanfire::query {
namespace {

constexpr std::array<std::string_view, 3> kKindNames{"delta", "cumulative", "snapshot"};

/// Where one is the start of another, the longer comes first.
constexpr std::pair<std::string_view, Matcher::Op> kOperators[] = {
    {"=~", Matcher::Op::Matches}, {"!~", Matcher::Op::NotMatches}, {"!=", Matcher::Op::NotEqual},
    {"=", Matcher::Op::Equal},    {">", Matcher::Op::Greater},     {"<", Matcher::Op::Less}};

} // namespace

std::string_view nameOf(Kind kind) {
    return kKindNames.at(raw(kind));
}

Result<Kind> parseKind(std::string_view text) {
    const auto found = std::ranges::find(kKindNames, text);
    if (found == kKindNames.end())
        return fail(Errc::Usage, "'{}' is not delta, cumulative or snapshot", text);
    return static_cast<Kind>(found - kKindNames.begin());
}

Result<Matcher> parseMatcher(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        for (const auto& [symbol, op] : kOperators) {
            if (!text.substr(at).starts_with(symbol))
                continue;
            Matcher matcher{std::string(trim(text.substr(0, at))), op,
                            std::string(text.substr(at + symbol.size()))};
            if (matcher.key.empty())
                return fail(Errc::Usage, "'{}' has no key before '{}'", text, symbol);
            if (text[at - 1] == ' ') // Written as "key = value".
                matcher.value = trim(matcher.value);
            return ValueCheck::compile(matcher).map([&](auto&&) { return matcher; });
        }
    }
    return fail(Errc::Usage, "'{}' is not a matcher; expected KEY=VALUE, or !=, =~, !~, > or <",
                text);
}

std::string toText(const Matcher& matcher) {
    // "key=~x" would be read back as an expression.
    if (matcher.op == Matcher::Op::Equal && matcher.value.starts_with('~'))
        return fmt::format("{}=~{}", matcher.key, exactPattern(matcher.value));
    const auto* known =
        std::ranges::find(kOperators, matcher.op, [](auto& op) { return op.second; });
    return fmt::format("{}{}{}", matcher.key, known->first, matcher.value);
}

TimeRange Selection::timeRange() const {
    return {fromNs.value_or(std::numeric_limits<std::int64_t>::min()),
            toNs.value_or(std::numeric_limits<std::int64_t>::max())};
}

std::string exactPattern(std::string_view name) {
    // Not RE2::QuoteMeta, which escapes every slash and space: people read these in chips.
    constexpr std::string_view kSpecial = R"(\.+*?()|[]{}^$)";
    const auto valid = validUtf8(name);
    std::string pattern = "^";
    for (const char c : valid) {
        if (kSpecial.find(c) != kSpecial.npos)
            pattern += '\\';
        pattern += c;
    }
    return pattern + "$";
}

Result<void> checkPattern(std::string_view pattern) {
    return Pattern::compile(pattern).map([](auto&&) {});
}

} // namespace spanfire::query
