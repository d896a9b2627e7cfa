#pragma once

#include "model/data/dictionary.h"
#include "model/query/selection/pattern.h"
#include "model/query/selection/selection.h"

#include <optional>
#include <string>

namespace spanfire::query {

/// A matcher's test of one value, without its negation: `!=` tests as `=` does.
class ValueCheck {
public:
    static Result<ValueCheck> compile(const Matcher& matcher);

    bool isNegated() const {
        return op_ == Matcher::Op::NotEqual || op_ == Matcher::Op::NotMatches;
    }
    bool passesText(std::string_view text) const;
    /// `unit` lets "1.5s" or "2MiB" be compared with the number.
    bool passesNumber(std::int64_t number, std::string_view unit) const;
    /// An array passes if any of its items does.
    bool passes(const data::Dictionary& dictionary, const data::Attribute& attribute) const;

private:
    bool compares(long double number, std::string_view unit) const;
    bool passesScalar(const data::Dictionary& dictionary, const data::Value& value,
                      std::string_view unit) const;

    Matcher::Op op_ = Matcher::Op::Equal;
    std::string text_;
    std::optional<Pattern> pattern_;
    std::optional<long double> number_; ///< Holds every int64 exactly.
    std::optional<std::int64_t> durationNs_;
};

} // namespace spanfire::query
