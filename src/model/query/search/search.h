#pragma once

#include "model/query/selection/pattern.h"
#include "model/query/selection/selection.h"

#include <optional>
#include <string>
#include <string_view>

namespace spanfire::query {

/// What was typed into the search box. There is no switch for regular expressions: a name matches
/// if it holds the text as typed, or if the text is a regular expression that is found in it.
///
///     typed              finds
///     parse|encode       names with either word
///     (*Server).Serve    that name, although it is no valid expression
///     "Cache[int]"       only what is between the quotes
///     http.status>=500   spans with such an attribute, and no function
///
/// Case counts only if the text has a capital letter. Any thread may use a search.
class Search {
public:
    explicit Search(std::string_view typed);

    bool isEmpty() const { return pattern_.empty() && !isMatcher_; }
    /// Whether the text has the form `key=value`, even if it is not finished or not valid.
    bool isMatcher() const { return isMatcher_; }
    /// False for an empty search and for `key=value`: then no function is dimmed or left out.
    bool findsNames() const { return compiled_.has_value(); }
    /// True for every name unless `findsNames`.
    bool matches(std::string_view name) const { return !compiled_ || compiled_->isFoundIn(name); }

    /// The same test for `Selection::focus`, `ignore` or `hide`; empty unless `findsNames`.
    const std::string& pattern() const { return pattern_; }
    /// Set if the text is a valid matcher with a value.
    const std::optional<Matcher>& matcher() const { return matcher_; }

private:
    std::string pattern_;
    std::optional<Pattern> compiled_;
    bool isMatcher_ = false;
    std::optional<Matcher> matcher_;
};

/// A pattern as people would write it: the name for an `exactPattern`, and the typed text for a
/// `Search::pattern`. Any other stays as it is.
std::string readablePattern(std::string_view pattern);

} // namespace spanfire::query
