#include "model/formats/io/json_faults.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/refusal.h"

#include <algorithm>

namespace spanfire::formats {
namespace {

/// JavaScript cuts strings between the halves of a surrogate pair, and simdjson refuses those.
void mendLoneSurrogates(std::string& text) {
    const auto halfAt = [&](std::size_t at) {
        const auto escape = std::string_view(text).substr(std::min(at, text.size()), 6);
        const auto code = escape.size() == 6 && escape.starts_with("\\u")
                              ? parseInt<unsigned>(escape.substr(2), 16)
                              : std::nullopt;
        return code.value_or(0) & 0xFC00;
    };
    for (auto at = text.find('\\'); at != text.npos; at = text.find('\\', at + 2)) {
        if (halfAt(at) == 0xD800 && halfAt(at + 6) == 0xDC00)
            at += 6;
        else if (halfAt(at) == 0xD800 || halfAt(at) == 0xDC00)
            text.replace(at + 2, 4, "fffd");
    }
}

/// The next string, bracket, comma, colon or bare word; empty at the end.
std::string_view takeJsonToken(std::string_view& text) {
    constexpr std::string_view kSpace = " \t\r\n";
    constexpr std::string_view kWordEnds = " \t\r\n\"{}[],:";
    text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
    std::size_t length = 1;
    if (text.starts_with('"')) {
        while (length < text.size() && text[length] != '"')
            length += text[length] == '\\' ? 2 : 1;
        ++length;
    } else {
        length = std::max(length, text.find_first_of(kWordEnds));
    }
    const auto token = text.substr(0, length);
    text.remove_prefix(token.size());
    return token;
}

bool isJsonScalar(std::string_view token) {
    return token.starts_with('"') || token == "true" || token == "false" || token == "null" ||
           (token.find_first_not_of("0123456789+-.eE") == token.npos && parseDouble(token));
}

class JsonGrammar {
public:
    /// What should have come instead; empty if the token fits.
    std::string_view accept(std::string_view token) {
        const bool inObject = open_.ends_with('{');
        const bool closes = !open_.empty() && token == (inObject ? "}" : "]");
        if (closes && (std::exchange(justOpened_, false) || next_ == Next::Comma)) {
            open_.pop_back();
            return goOnTo(Next::Comma);
        }
        justOpened_ = false;
        if (next_ == Next::Comma && open_.empty())
            return "the end";
        if (next_ == Next::Comma)
            return token == "," ? goOnTo(inObject ? Next::Key : Next::Item)
                                : "a comma or a closing bracket";
        if (next_ == Next::Key)
            return token.starts_with('"') ? goOnTo(Next::Colon) : "a key in double quotes";
        if (next_ == Next::Colon)
            return token == ":" ? goOnTo(Next::Item) : "a colon";
        if (token != "{" && token != "[")
            return isJsonScalar(token) ? goOnTo(Next::Comma) : "a value";
        open_ += token;
        justOpened_ = true;
        return goOnTo(token == "{" ? Next::Key : Next::Item);
    }

    bool complete() const { return open_.empty() && next_ == Next::Comma; }

private:
    enum class Next : std::uint8_t { Item, Key, Colon, Comma };

    std::string_view goOnTo(Next next) {
        next_ = next;
        return {};
    }

    std::string open_;
    Next next_ = Next::Item;
    bool justOpened_ = false;
};

} // namespace

std::string mendedJson(std::string_view text) {
    const auto valid = isUtf8(text) ? std::string(text) : mendedText(text);
    std::string mended;
    for (std::string_view rest = valid; !rest.empty();) {
        const auto before = rest;
        const auto token = takeJsonToken(rest);
        const auto* quote =
            token == "NaN" || token == "Infinity" || token == "-Infinity" ? "\"" : "";
        mended += before.substr(0, before.size() - rest.size() - token.size());
        mended.append(quote).append(token).append(quote);
    }
    mendLoneSurrogates(mended);
    return mended;
}

std::string describeJsonFault(std::string_view text) {
    JsonGrammar grammar;
    auto rest = text;
    for (auto token = takeJsonToken(rest); !token.empty(); token = takeJsonToken(rest)) {
        const auto expected = grammar.accept(token);
        if (expected.empty())
            continue;
        const auto before = text.substr(0, text.size() - rest.size() - token.size());
        const auto lines = std::ranges::count(before, '\n');
        return fmt::format("expected {}, found {} at {}column {}", expected, excerpt(token),
                           lines > 0 ? fmt::format("the document's line {}, ", lines + 1) : "",
                           before.size() - before.rfind('\n'));
    }
    return grammar.complete() ? "" : "it ends too early";
}

} // namespace spanfire::formats
