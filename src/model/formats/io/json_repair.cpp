#include "model/formats/io/json_repair.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"

#include <fmt/core.h>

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

void appendToken(RepairedJson& json, std::string_view token) {
    if (token == "NaN" || token == "Infinity" || token == "-Infinity") {
        json.text += fmt::format("\"{}\"", token);
        return;
    }
    for (const char byte : token) {
        const bool isStray = static_cast<unsigned char>(byte) < ' ';
        json.hadStrayBytes |= isStray;
        if (!isStray)
            json.text += byte;
        else if (token.starts_with('"'))
            json.text += fmt::format("\\u{:04x}", static_cast<int>(byte));
        else
            json.text += ' '; // Not nothing, which could join two numbers.
    }
}

} // namespace

RepairedJson repairJson(std::string_view text) {
    const auto valid = isUtf8(text) ? std::string(text) : mendedText(text);
    RepairedJson json;
    for (std::string_view rest = valid; !rest.empty();) {
        const auto before = rest;
        const auto token = takeJsonToken(rest);
        json.text += before.substr(0, before.size() - rest.size() - token.size());
        appendToken(json, token);
    }
    mendLoneSurrogates(json.text);
    return json;
}

} // namespace spanfire::formats
