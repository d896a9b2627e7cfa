#include "net/sending/headers.h"

#include "model/base/percent_encoding.h"
#include "model/base/text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <ranges>

namespace spanfire::net {
namespace {

Result<void> addHeader(Headers& headers, std::string_view given, std::string_view value) {
    constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789-_.";
    constexpr std::string_view kOurOwn[] = {
        "connection", "content-encoding", "content-length", "content-type", "host",
        "te",         "transfer-encoding"};
    const auto name = lowerCase(trim(given));
    if (name.empty() || name.find_first_not_of(kNameLetters) != name.npos)
        return fail(Errc::Usage, "a header's name may have only letters, digits, '-', '_' and '.'");
    if (std::ranges::count(kOurOwn, name) > 0 || name.starts_with("grpc-"))
        return fail(Errc::Usage, "this header belongs to the protocol, and cannot be set");
    value = trim(value);
    if (std::ranges::any_of(value, [](char letter) { return letter < ' ' || letter > '~'; }))
        return fail(Errc::Usage, "the value may have only printable ASCII, on one line");
    headers[name] = value;
    return {};
}

struct HeaderSyntax {
    char between;
    char within;
    std::string_view itemNoun;
    std::string_view example;
    bool isEncoded;
};

Result<Headers> parseHeaders(std::string_view text, const HeaderSyntax& syntax) {
    Headers headers;
    int number = 0;
    for (const auto part : std::views::split(text, syntax.between)) {
        const auto place = fmt::format("{} {}", syntax.itemNoun, ++number);
        const auto item = trim({part.begin(), part.end()});
        if (item.empty() || item.starts_with('#'))
            continue;
        const auto cut = item.find(syntax.within);
        if (cut == item.npos)
            return fail(Errc::Usage, "{}: expected '{}'", place, syntax.example);
        const auto value = item.substr(cut + 1);
        if (const auto added = addHeader(headers, item.substr(0, cut),
                                         syntax.isEncoded ? percentDecoded(value) : value);
            !added)
            return fail(within(place, added.error()));
    }
    return headers;
}

} // namespace

Result<Headers> parseHeaderLines(std::string_view text) {
    return parseHeaders(text, {'\n', ':', "line", "Name: value", false});
}

Result<Headers> parseHeaderList(std::string_view text) {
    return parseHeaders(text, {',', '=', "item", "name=value", true});
}

Result<Headers> bearerHeader(std::string_view token) {
    if (trim(token).empty())
        return fail(Errc::Usage, "the file holds no token");
    return oneHeader("authorization", fmt::format("Bearer {}", trim(token)));
}

Result<Headers> basicHeader(std::string_view user, std::string_view password) {
    return oneHeader("authorization",
                     "Basic " + absl::Base64Escape(fmt::format("{}:{}", user, password)));
}

Result<Headers> oneHeader(std::string_view name, std::string_view value) {
    Headers headers;
    return addHeader(headers, name, value).map([&] { return headers; });
}

std::string withoutSecrets(std::string text, const Headers& headers) {
    constexpr std::size_t kShortestSecret = 4; // Hiding every "1" would garble the text.
    for (const auto& [name, value] : headers)
        for (const auto& secret : {value, value.substr(value.rfind(' ') + 1)})
            if (secret.size() >= kShortestSecret)
                absl::StrReplaceAll({{secret, "***"}}, &text);
    return text;
}

std::string quotable(std::string text, const Headers& headers) {
    constexpr std::size_t kMostLetters = 300;
    text = withoutSecrets(std::move(text), headers);
    return printable(text.substr(0, kMostLetters)) + (text.size() > kMostLetters ? "..." : "");
}

} // namespace spanfire::net
