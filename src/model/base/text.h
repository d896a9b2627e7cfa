#pragma once

#include <charconv>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace spanfire {

/// The whole text as a number, whatever the locale.
template <class Int>
std::optional<Int> parseInt(std::string_view text, int base = 10) {
    Int value{};
    const auto* end = std::to_address(text.end());
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<double> parseDouble(std::string_view text);

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// ASCII letters in lower case.
std::string lowerCase(std::string_view text);

/// What follows the last slash or backslash.
std::string_view baseName(std::string_view path);

/// Bytes that are not UTF-8 become U+FFFD.
std::string validUtf8(std::string_view text);

/// Safe on one terminal line: valid UTF-8, with control characters written as escapes.
std::string printable(std::string_view text);

/// One word for a POSIX shell, quoted only where it must be.
std::string shellWord(std::string_view text);

} // namespace spanfire
