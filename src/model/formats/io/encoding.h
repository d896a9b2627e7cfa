#pragma once

#include "model/formats/io/input.h"

#include <optional>
#include <string>
#include <string_view>

namespace spanfire::formats {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// UTF-16 or UTF-32, as PowerShell's redirection and some editors write it.
struct WideEncoding {
    std::size_t unitBytes = 2;
    bool bigEndian = false;
};

/// Told by a byte order mark, or by the zero bytes of ASCII characters.
std::optional<WideEncoding> sniffWideEncoding(std::string_view head);

/// The text as UTF-8. `wide` must outlive the source.
ByteSource narrowed(WideEncoding encoding, Input& wide);

std::string fromUtf16(std::u16string_view units);

/// Whether there is a byte that text does not hold.
bool hasStrayBytes(std::string_view text);
/// The same, of the start of a file.
bool looksBinary(std::string_view head);

bool isUtf8(std::string_view text);

/// Reads the bytes that are not UTF-8 as Windows-1252, which is what such text mostly is.
std::string mendedText(std::string_view text);

} // namespace spanfire::formats
