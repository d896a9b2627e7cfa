#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace spanfire::formats::jfr {

/// Reads a chunk's plain values, and never past its end.
class Cursor {
public:
    /// `packed`: whole numbers are varints, as in every known writer.
    Cursor(std::string_view chunk, std::size_t offset, bool packed);

    std::size_t offset() const { return offset_; }
    std::string_view bytes(std::uint64_t count);
    std::uint64_t bigEndian(std::size_t width);
    /// A Java short, char, int or long, by its width.
    std::uint64_t integer(std::size_t width = 8);
    /// The number of things that follow, each of at least a byte.
    std::size_t count();

    /// How a string is written; its first byte.
    enum class StringForm : std::uint8_t { Null, Empty, Pooled, Utf8, Chars, Latin1 };
    StringForm stringForm();
    /// As UTF-8. A pooled string is left to the caller, and skipped here.
    std::string string(StringForm form);

private:
    std::string_view chunk_;
    std::size_t offset_;
    bool packed_;
};

} // namespace spanfire::formats::jfr
