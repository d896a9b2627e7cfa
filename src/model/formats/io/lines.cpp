#include "model/formats/io/lines.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"

#include <algorithm>

namespace spanfire::formats {
namespace {

std::size_t lineEnd(std::string_view text, std::size_t from = 0) {
    const auto isEnd = [](char byte) { return byte == '\n' || byte == '\r'; };
    return std::find_if(text.begin() + from, text.end(), isEnd) - text.begin();
}

/// How many of the first bytes are tabs or printable ASCII.
std::size_t printableLength(std::string_view text) {
    const auto isOther = [](char byte) -> std::uint8_t {
        return (static_cast<std::uint8_t>(byte - ' ') > '~' - ' ') & (byte != '\t');
    };
    // With a fixed count and no early exit, the compiler checks a whole step at once.
    constexpr std::size_t kStep = 16;
    std::size_t at = 0;
    for (; at + kStep <= text.size(); at += kStep) {
        std::uint8_t found = 0;
        for (std::size_t byte = 0; byte < kStep; ++byte)
            found |= isOther(text[at + byte]);
        if (found != 0)
            break;
    }
    return std::find_if(text.begin() + at, text.end(), isOther) - text.begin();
}

bool isBlank(char byte) {
    return byte == ' ' || byte == '\t';
}

/// Joined files have marks in their middle, a crash leaves zeros, and DOS ended a file with Ctrl+Z.
std::string_view cleaned(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of('\0'), line.size()));
    while (line.starts_with(kByteOrderMark))
        line.remove_prefix(kByteOrderMark.size());
    return line.substr(0, line.find_last_not_of(std::string_view(" \t\f\x1a\0", 5)) + 1);
}

constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kColourStart = "\x1b[";

bool isPlain(std::string_view line) {
    return line.find(kColourStart) == line.npos && line.find(kNoBreakSpace) == line.npos &&
           isUtf8(line);
}

/// Without what copying from a terminal or a web page adds.
std::string plainLine(std::string_view line) {
    const auto mended = mendedText(line);
    std::string plain;
    for (std::string_view rest = mended; !rest.empty();) {
        const auto colourEnd = rest.starts_with(kColourStart)
                                   ? rest.find_first_not_of("0123456789;", kColourStart.size())
                                   : rest.npos;
        if (colourEnd != rest.npos && rest[colourEnd] == 'm') {
            rest.remove_prefix(colourEnd + 1);
        } else {
            const bool isSpace = rest.starts_with(kNoBreakSpace);
            plain += isSpace ? ' ' : rest[0];
            rest.remove_prefix(isSpace ? kNoBreakSpace.size() : 1);
        }
    }
    return std::string(cleaned(plain));
}

} // namespace

std::optional<std::string_view> Lines::next() {
    if (input_.atEnd())
        return std::nullopt;
    ++number_;
    auto text = input_.peek(1);
    const auto printable = printableLength(text);
    auto end = lineEnd(text, printable);
    // One byte past the end shows whether a carriage return has its line feed.
    while (end + 1 >= text.size() && (end == text.size() || text[end] == '\r')) {
        if (end > kMaxLineBytes)
            refuse(Errc::TooLarge, "line {} is longer than the limit of {} MiB", number_,
                   kMaxLineBytes / kMiB);
        const auto seen = text.size();
        text = input_.peek(seen + 1);
        if (text.size() == seen)
            break;
        end = lineEnd(text, end);
    }
    unterminated_ = end == text.size();
    if (unterminated_)
        input_.checkSource();
    input_.skip(end + (unterminated_ ? 0 : text.substr(end).starts_with("\r\n") ? 2 : 1));
    const auto line = cleaned(text.substr(0, end));
    if (end == printable)
        return line;
    if (firstWithStrayBytes_ == 0 && hasStrayBytes(line))
        firstWithStrayBytes_ = number_;
    if (isPlain(line))
        return line;
    mended_ = plainLine(line);
    return mended_;
}

void Lines::warnOfStrayBytes(ReadContext& context) const {
    if (firstWithStrayBytes_ != 0)
        context.warn(fmt::format("line {} has bytes that are not text; the file may be damaged",
                                 firstWithStrayBytes_));
}

std::vector<std::string> firstLines(std::string_view head, std::size_t count) {
    std::vector<std::string> lines;
    while (!head.empty() && lines.size() < count) {
        const auto line = cleaned(head.substr(0, lineEnd(head)));
        head.remove_prefix(std::min(lineEnd(head) + 1, head.size()));
        if (!line.empty() && !line.starts_with('#'))
            lines.push_back(isPlain(line) ? std::string(line) : plainLine(line));
    }
    return lines;
}

std::string_view wholeLines(std::string_view head) {
    return head.size() < kHeadBytes ? head : head.substr(0, head.find_last_of("\r\n"));
}

std::string_view takeWord(std::string_view& text) {
    const auto* first = std::ranges::find_if_not(text, isBlank);
    const auto* last = std::find_if(first, text.end(), isBlank);
    text = {last, text.end()};
    return {first, last};
}

std::optional<std::uint64_t> parseHex(std::string_view text) {
    return parseInt<std::uint64_t>(text.substr(text.starts_with("0x") ? 2 : 0), 16);
}

} // namespace spanfire::formats
