#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::formats {

/// Lines of text as UTF-8 and without white space at their ends, whichever system wrote them.
class Lines {
public:
    explicit Lines(Input& input) : input_(input) {}

    /// The view lasts until the next call.
    std::optional<std::string_view> next();
    /// The number of the line last returned, counted from 1.
    std::uint64_t number() const { return number_; }
    /// Whether that line had no line end, as when a file is cut.
    bool unterminated() const { return unterminated_; }
    /// Names the first line so far that had control characters, which stay in the line.
    void warnOfStrayBytes(ReadContext& context) const;

private:
    Input& input_;
    std::string mended_;
    std::uint64_t number_ = 0;
    std::uint64_t firstWithStrayBytes_ = 0;
    bool unterminated_ = false;
};

/// The first few lines of a file's head that are neither blank nor `#` comments.
std::vector<std::string> firstLines(std::string_view head, std::size_t count);

/// A head without its last line, if `kHeadBytes` has cut that and there are others.
std::string_view wholeLines(std::string_view head);

/// Removes the first word from `text`, with the blanks before it.
std::string_view takeWord(std::string_view& text);

/// With or without "0x".
std::optional<std::uint64_t> parseHex(std::string_view text);

} // namespace spanfire::formats
