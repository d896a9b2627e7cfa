// Folded stacks have no magic, and logs, tables and source code also have lines that end in a
// number. What tells them apart is whether the text before the number reads as function names.
#include "model/formats/folded/folded.h"
#include "model/formats/folded/folded_line.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/lines.h"

#include <absl/container/flat_hash_set.h>

namespace spanfire::formats::folded {
namespace {

bool isDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

bool isLetter(char byte) {
    return static_cast<unsigned char>(byte) >= 0x80 ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != text.npos;
}

/// In the shape, 9 stands for any digit.
bool startsWithShape(std::string_view text, std::string_view shape) {
    return std::ranges::equal(text.substr(0, shape.size()), shape, [](char byte, char wanted) {
        return wanted == '9' ? isDigit(byte) : byte == wanted;
    });
}

/// A date at the start, a time of day, or a severity as the first word.
bool readsAsLogLine(std::string_view text) {
    text.remove_prefix(text.starts_with('[') ? 1 : 0);
    for (const auto* date : {"9999-99-99", "9999/99/99", "99/99/99", "99.99.9999"})
        if (startsWithShape(text, date))
            return true;
    for (const auto* level : {"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"})
        if (text.substr(0, text.find_first_of(" \t:]")) == level)
            return true;
    for (std::size_t at = 0; at < text.size(); ++at)
        if (startsWithShape(text.substr(at), "99:99:99"))
            return true;
    return false;
}

/// "ns::f<int, 2>(char) const" gives "ns::f const".
std::string outsideBrackets(std::string_view name) {
    std::string outside;
    std::size_t depth = 0;
    for (const char byte : name) {
        if (has("([<{", {&byte, 1}))
            ++depth;
        else if (depth > 0 && has(")]>}", {&byte, 1}))
            --depth;
        else if (depth == 0)
            outside += byte;
    }
    return outside;
}

/// The stricter test for a frame in a line that does not clearly read as a stack.
bool readsAsFunction(std::string_view name) {
    if (readsAsLogLine(name) || has(name, "  ") || has(name, "\t") || has(name, "=\"") ||
        std::ranges::none_of(name, isLetter))
        return false;
    if (has(name, "::") || name.starts_with("operator"))
        return !has(name, " = ");
    const auto outside = outsideBrackets(name);
    if (outside.find_first_of("=,|\"") != outside.npos || outside.ends_with(':') ||
        has(outside, ": "))
        return false;
    std::size_t words = 0;
    for (std::string_view rest = outside; !takeWord(rest).empty();)
        ++words;
    // Longer names come with their place or their parameters: "block in run - app.rb:12".
    const auto colon = name.rfind(':');
    return words <= 2 || name.ends_with(')') || name.ends_with(") const") ||
           (colon != name.npos && isNumber(name.substr(colon + 1)));
}

enum class LineKind : std::uint8_t { Stack, SingleFrame, OtherText, NoCount };

/// A profiler puts no blank after a semicolon, and prose and code mostly do.
bool hasJoinedFrames(std::string_view stack) {
    for (auto at = stack.find(';'); at != stack.npos; at = stack.find(';', at + 1))
        if (at > 0 && at + 1 < stack.size() && stack[at + 1] != ' ')
            return true;
    return false;
}

LineKind kindOf(std::string_view line) {
    auto [stack, count] = splitCount(line);
    if (!isNumber(count))
        return LineKind::NoCount;
    if (hasJoinedFrames(stack))
        return readsAsLogLine(takeFrame(stack)) ? LineKind::OtherText : LineKind::Stack;
    if (line.size() > stack.size() + count.size() + 1 && stack.find(';') == stack.npos &&
        !stack.empty())
        return LineKind::OtherText; // Padded to a column.
    // One more number may be a differential file's, or a part of the name. Two make a table.
    if (const auto shorter = splitCount(stack); isNumber(shorter.count)) {
        if (isNumber(splitCount(shorter.stack).count) ||
            stack.size() > shorter.stack.size() + shorter.count.size() + 1)
            return LineKind::OtherText;
        stack = shorter.stack;
    }
    while (!stack.empty())
        if (const auto name = trim(takeFrame(stack)); !name.empty() && !readsAsFunction(name))
            return LineKind::OtherText;
    return LineKind::SingleFrame;
}

} // namespace

bool recognize(std::string_view head) {
    constexpr std::size_t kLinesToJudge = 200;
    const auto lines = firstLines(wholeLines(head), kLinesToJudge);
    if (lines.empty())
        return false;
    std::vector<LineKind> kinds;
    kinds.reserve(lines.size());
    for (const auto& line : lines)
        kinds.push_back(kindOf(line));
    const auto count = [&](LineKind kind) { return std::ranges::count(kinds, kind); };
    const auto all = std::ssize(kinds);
    // A stack may be longer than the head; and if it has no count, the reader can say so.
    if (count(LineKind::NoCount) == all)
        return !looksBinary(head) && hasJoinedFrames(lines[0]);
    const auto plausible = count(LineKind::Stack) + count(LineKind::SingleFrame);
    if (count(LineKind::Stack) > 0)
        return 2 * plausible >= all;
    // Single frames alone must be clearer: no heading above them, and no Prometheus metrics.
    const bool isMetrics = head.starts_with("# HELP ") || head.starts_with("# TYPE ");
    const bool mostlyDamaged =
        2 * std::ranges::count_if(lines, [](const auto& line) { return hasStrayBytes(line); }) >
        all;
    return kinds[0] != LineKind::NoCount && !isMetrics && !mostlyDamaged &&
           3 * plausible >= 2 * all;
}

bool isDifferential(std::string_view head) {
    const auto lines = firstLines(wholeLines(head), head.size());
    absl::flat_hash_set<std::string_view> stacks;
    std::size_t uncounted = 0;
    std::size_t numberedCallers = 0;
    for (const auto& line : lines) {
        const auto last = splitCount(line);
        if (!isNumber(last.count)) {
            ++uncounted;
            continue;
        }
        const auto [stack, count] = splitCount(last.stack);
        // Such a file has each stack once. "worker 1" and "worker 2" are names.
        if (!isNumber(count) || !stacks.insert(stack).second)
            return false;
        if (const auto leaf = stack.rfind(';'); leaf != stack.npos)
            numberedCallers += isNumber(splitCount(stack.substr(0, leaf)).count) ? 1 : 0;
    }
    // "run line 12" is a name too if its callers also end in numbers. A single line proves nothing.
    return lines.size() - uncounted >= 2 && 2 * numberedCallers < stacks.size();
}

} // namespace spanfire::formats::folded
