#include "net/backends/label_selector.h"

#include "model/base/text.h"
#include "net/backends/json_reply.h"

#include <absl/strings/escaping.h>
#include <re2/re2.h>

namespace spanfire::net {
namespace {

std::optional<std::string> unquoted(const std::string& text) {
    if (text.find_first_of("\"'`") != 0)
        return text;
    auto inner = text.substr(1, text.size() - 2);
    std::string plain;
    if (text[0] == '`')
        return inner;
    return absl::CUnescape(inner, &plain) ? std::optional(plain) : std::nullopt;
}

} // namespace

Result<LabelSelector> parseSelector(std::string_view text) {
    static const std::string kString = R"re("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)re";
    static const RE2 kMatcher(
        fmt::format(R"(\s*([\w.]+|{0})\s*(=~|!~|!=|=)\s*({0})\s*(?:,\s*|$))", kString));
    auto inner = trim(text);
    if (inner.starts_with('{') && inner.ends_with('}'))
        inner = trim(inner.substr(1, inner.size() - 2));
    LabelSelector selector;
    for (re2::StringPiece rest(inner.data(), inner.size()); !rest.empty();) {
        LabelMatcher written;
        const bool isMatcher =
            RE2::Consume(&rest, kMatcher, &written.name, &written.op, &written.value);
        const auto name = unquoted(written.name);
        const auto value = unquoted(written.value);
        if (!isMatcher || !name || !value)
            return fail(Errc::Usage,
                        "'{}' is not a label selector such as {{service_name=\"shop\"}}",
                        printable(text));
        selector.insert({*name, written.op, *value});
    }
    return selector;
}

std::string toText(const LabelSelector& selector) {
    static const RE2 kPlainName("[a-zA-Z_]\\w*");
    std::string text;
    for (const auto& [name, op, value] : selector)
        text += fmt::format("{}{}{}{}", text.empty() ? "" : ",",
                            RE2::FullMatch(name, kPlainName) ? name : quotedText(name), op,
                            quotedText(value));
    return "{" + text + "}";
}

bool excludeEachOther(const LabelSelector& one, const LabelSelector& other) {
    const auto excludes = [](const LabelMatcher& a, const LabelMatcher& b) {
        return a.name == b.name && a.op == "=" && b.op == (a.value == b.value ? "!=" : "=");
    };
    for (const auto& a : one)
        for (const auto& b : other)
            if (excludes(a, b) || excludes(b, a))
                return true;
    return false;
}

} // namespace spanfire::net
