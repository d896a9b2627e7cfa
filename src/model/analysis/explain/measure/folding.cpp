#include "model/analysis/explain/measure/folding.h"

#include "model/base/text.h"
#include "model/query/selection/selection.h"

#include <re2/re2.h>

namespace spanfire::analysis::diagnosis {
namespace {

/// Statements that agree for this long are taken to be one.
constexpr std::size_t kLongestStatement = 2000;

std::string replacedIn(std::string text, const RE2& pattern, const char* with) {
    RE2::GlobalReplace(&text, pattern, with);
    return text;
}

} // namespace

std::string foldIds(std::string_view text) {
    static const RE2 kId(R"(\b[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b)"
                         R"(|\b[[:xdigit:]]{12,}\b|\b\d+\b|\b[[:alnum:]]*\d{4}[[:alnum:]]*\b)",
                         RE2::Latin1);
    if (text.find_first_of("0123456789") == text.npos)
        return std::string(text);
    return replacedIn(std::string(text), kId, "{id}");
}

std::string patternOfFolded(std::string_view folded) {
    static const RE2 kQuotedId(R"(\\\{id\\\})");
    return replacedIn(query::exactPattern(folded), kQuotedId, "[[:alnum:]-]*[0-9][[:alnum:]-]*");
}

std::string foldStatement(std::string_view statement) {
    static const RE2 kSql(R"((?is)^\s*(/\*.*?\*/\s*)?(select|insert|update|delete|with|call|exec))"
                          R"(\s+\S+\s)",
                          RE2::Latin1);
    static const RE2 kComment(R"((?s)/\*.*?\*/)", RE2::Latin1);
    static const RE2 kLiteral(R"('([^']|'')*'?|\$\d+|%s|\b\d+(\.\d+)?\b)", RE2::Latin1);
    static const RE2 kList(R"(\?(\)?\s*,\s*\(?\?)+)", RE2::Latin1);
    static const RE2 kSpace(R"(\s+)", RE2::Latin1);
    std::string text(statement.substr(0, kLongestStatement));
    if (!RE2::PartialMatch(text, kSql))
        return {};
    text = replacedIn(replacedIn(std::move(text), kComment, " "), kLiteral, "?");
    return std::string(trim(replacedIn(replacedIn(std::move(text), kList, "?"), kSpace, " ")));
}

UrlParts splitUrl(std::string_view url) {
    url = url.substr(0, url.find_first_of("?#"));
    const auto scheme = url.find("://");
    if (scheme == url.npos)
        return {.path = url};
    url.remove_prefix(scheme + 3);
    const auto authority = url.substr(0, url.find('/'));
    return {authority.substr(authority.rfind('@') + 1), url.substr(authority.size())};
}

} // namespace spanfire::analysis::diagnosis
