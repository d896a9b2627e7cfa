#include "model/query/selection/value_check.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/data/attributes.h"

#include <algorithm>

namespace spanfire::query {
namespace {

std::optional<long double> parseNumber(std::string_view text) {
    if (const auto whole = parseInt<std::int64_t>(text))
        return *whole;
    return parseDouble(text);
}

bool testsOrder(Matcher::Op op) {
    using enum Matcher::Op;
    return op == Greater || op == GreaterOrEqual || op == Less || op == LessOrEqual;
}

} // namespace

Result<ValueCheck> ValueCheck::compile(const Matcher& matcher) {
    ValueCheck test;
    test.op_ = matcher.op;
    test.text_ = matcher.value;
    if (matcher.op == Matcher::Op::Matches || matcher.op == Matcher::Op::NotMatches)
        return Pattern::compile(matcher.value).map([&](auto pattern) {
            test.pattern_ = std::move(pattern);
            return test;
        });
    test.number_ = parseNumber(trim(matcher.value));
    if (!test.number_) {
        if (const auto durationNs = parseDuration(matcher.value))
            test.durationNs_ = *durationNs;
        else if (const auto bytes = parseBytes(matcher.value))
            test.number_ = *bytes;
    }
    if (testsOrder(matcher.op) && !test.number_ && !test.durationNs_)
        return fail(Errc::Usage, "'{}': > and < need a number, a duration (100ms) or a size (2MiB)",
                    toText(matcher));
    return test;
}

bool ValueCheck::compares(long double number, std::string_view unit) const {
    if (!number_ && !durationNs_)
        return false;
    if (durationNs_) // A number with no unit is taken for nanoseconds.
        number *= nanosecondsPer(unit).value_or(1);
    const long double wanted = number_ ? *number_ : *durationNs_;
    switch (op_) {
    case Matcher::Op::Greater:
        return number > wanted;
    case Matcher::Op::GreaterOrEqual:
        return number >= wanted;
    case Matcher::Op::Less:
        return number < wanted;
    case Matcher::Op::LessOrEqual:
        return number <= wanted;
    default:
        return number == wanted;
    }
}

bool ValueCheck::passesText(std::string_view text) const {
    if (pattern_)
        return pattern_->matchesWhole(text);
    if (!testsOrder(op_))
        return text == text_;
    const auto number = parseNumber(text);
    return number && compares(*number, "");
}

bool ValueCheck::passesNumber(std::int64_t number, std::string_view unit) const {
    return pattern_ ? passesText(std::to_string(number)) : compares(number, unit);
}

bool ValueCheck::passesScalar(const data::Dictionary& dictionary, const data::Value& value,
                              std::string_view unit) const {
    if (value.kind == data::ValueKind::String)
        return passesText(dictionary[value.text]);
    if (value.kind == data::ValueKind::Int)
        return passesNumber(value.number, unit);
    if (value.kind == data::ValueKind::Double && !pattern_ && compares(value.asDouble(), unit))
        return true;
    return passesText(data::valueText(dictionary, value));
}

bool ValueCheck::passes(const data::Dictionary& dictionary,
                        const data::Attribute& attribute) const {
    const auto scalar = [&](const data::Attribute& item) {
        return passesScalar(dictionary, item.value, dictionary[attribute.unit]);
    };
    return scalar(attribute) || (attribute.value.kind == data::ValueKind::Array &&
                                 std::ranges::any_of(dictionary[attribute.value.items], scalar));
}

} // namespace spanfire::query
