#include "model/formats/perf_script/script_line.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/lines.h"

namespace spanfire::formats::perf_script {
namespace {

// A column's width, with the blank before it.
constexpr std::size_t kPeriodWidth = 11;
constexpr std::size_t kAddressWidth = 17;

/// "5.100000:", in seconds.
std::optional<std::int64_t> parseStamp(std::string_view word) {
    const auto dot = word.find('.');
    if (!word.ends_with(':') || dot == word.npos)
        return std::nullopt;
    const auto digits = word.substr(dot + 1, word.size() - dot - 2);
    const auto seconds = parseInt<std::uint32_t>(word.substr(0, dot));
    auto fraction = parseInt<std::uint32_t>(digits);
    if (!seconds || !fraction || digits.size() > 9)
        return std::nullopt;
    for (auto length = digits.size(); length < 9; ++length)
        *fraction *= 10;
    return *seconds * kSecondNs + *fraction;
}

std::string_view lastWord(std::string_view text) {
    return text.substr(text.find_last_of(" \t") + 1);
}

void dropLastWord(std::string_view& text) {
    text = trim(text.substr(0, text.size() - lastWord(text).size()));
}

bool readCpu(std::string_view word, SampleHeader& header) {
    if (word.size() > 2 && word.starts_with('[') && word.ends_with(']'))
        header.cpu = parseInt<int>(word.substr(1, word.size() - 2));
    return header.cpu.has_value();
}

bool readIds(std::string_view word, SampleHeader& header) {
    const auto slash = word.find('/');
    const auto tid = parseInt<int>(word.substr(slash + 1));
    const auto pid = slash == word.npos ? std::nullopt : parseInt<int>(word.substr(0, slash));
    if (!tid || (slash != word.npos && !pid))
        return false;
    header.tid = tid;
    header.pid = pid;
    return true;
}

std::string_view before(std::string_view line, std::string_view word) {
    return line.substr(0, static_cast<std::size_t>(word.data() - line.data()));
}

/// The width of a word of the line, with the blanks before it.
std::size_t widthOf(std::string_view line, std::string_view word) {
    const auto left = before(line, word);
    return left.size() - (left.find_last_not_of(' ') + 1) + word.size();
}

bool isAddressColumn(std::string_view line, std::string_view word) {
    return widthOf(line, word) >= kAddressWidth && parseHex(word);
}

/// `-F misc`: letters for the kernel, user space, a guest and so on.
bool isModeColumn(std::string_view word) {
    return !word.empty() && word.size() <= 3 && word.find_first_not_of("KUHGgMESp") == word.npos;
}

/// `-F tod`: "2026-12-26 08:58:11.026859", in a time zone that it does not name.
void dropTimeOfDay(std::string_view& text) {
    auto earlier = text;
    dropLastWord(earlier);
    const auto date = lastWord(earlier);
    if (date.size() == 10 && date[4] == '-' && date[7] == '-' && lastWord(text).find(':') == 2) {
        text = earlier;
        dropLastWord(text);
    }
}

/// The columns before the time. Reads from the right, since a thread's name may hold anything.
void readThread(std::string_view text, SampleHeader& header) {
    text = trim(text);
    dropTimeOfDay(text);
    auto earlier = text;
    dropLastWord(earlier);
    if (SampleHeader probe; isModeColumn(lastWord(text)) && (readCpu(lastWord(earlier), probe) ||
                                                             readIds(lastWord(earlier), probe)))
        text = earlier;
    if (readCpu(lastWord(text), header))
        dropLastWord(text);
    if (readIds(lastWord(text), header))
        dropLastWord(text);
    header.thread = text;
}

/// Without what other columns add after a flat recording's frame.
std::string_view withoutTrailingColumns(std::string_view text) {
    for (const auto* label : {" ABI:", " ilen: ", " insn: ", " IPC: "})
        text = text.substr(0, text.find(label));
    // Branch records, "0x4011/0x4020/P/-/-/0", and padded numbers.
    const auto branch = text.find("/0x");
    if (branch != text.npos && lastWord(text.substr(0, branch)).starts_with("0x"))
        text = text.substr(0, text.find_last_of(' ', branch));
    text = trim(text.substr(0, text.find("   ")));
    const auto close = text.rfind(')');
    const auto library = std::min(text.find(" (/"), text.find(" (["));
    return library < close && close != text.npos ? text.substr(0, close + 1) : text;
}

/// Finds the instruction's address among those of `-F addr,data_src,weight,ip,phys_addr`: it is
/// the last of those that have the most after them. `text` is the end of the line.
void readOwnFrame(std::string_view line, std::string_view text, SampleHeader& header) {
    // A tracepoint's arguments may hold addresses too.
    const auto colon = header.event.find(':');
    const bool isTracepoint = colon != line.npos && header.event.size() - colon > 5;
    int best = 0;
    constexpr int kMostColumns = 8;
    int columns = 0;
    for (auto rest = text; !rest.empty() && columns < kMostColumns;) {
        const auto word = takeWord(rest);
        if (!isAddressColumn(line, word))
            continue;
        ++columns;
        const auto frame =
            parseFrame(withoutTrailingColumns(line.substr(before(line, word).size())));
        const int rank = frame->namesLibrary                                         ? 3
                         : !frame->symbol.empty() && !frame->symbol.starts_with('|') ? 2
                                                                                     : 1;
        const bool isArgument = isTracepoint && rank < 3 && !trim(before(text, word)).empty() &&
                                frame->symbol.find_first_of(" =") != line.npos;
        if (rank >= best && !isArgument) {
            best = rank;
            header.frame = frame;
        }
    }
    header.hasAddressColumn = header.frame.has_value();
    if (!header.frame)
        header.frame = parseFrame(text);
}

void readAfterStamp(std::string_view line, std::string_view text, SampleHeader& header) {
    auto rest = text;
    auto word = takeWord(rest);
    auto afterNext = rest;
    // A number with a name after it, or padded as one, is a frame's address.
    constexpr std::size_t kShortestAddress = 6;
    const auto next = takeWord(afterNext);
    if (next.ends_with(':') ||
        (!isAddressColumn(line, word) && (next.empty() || isAddressColumn(line, next) ||
                                          (next.size() >= kShortestAddress && parseHex(next)))))
        header.period = parseInt<std::int64_t>(word);
    if (header.period) {
        text = rest;
        word = takeWord(rest);
    }
    if (word.ends_with(':')) {
        header.event = word.substr(0, word.size() - 1);
        text = rest;
    }
    readOwnFrame(line, text, header);
}

/// Where the columns up to the period end in a line without a time, and the event, if it has one.
std::pair<std::string_view, std::string_view> splitAtEvent(std::string_view line) {
    std::string_view previous;
    for (auto rest = line; !rest.empty();) {
        const auto word = takeWord(rest);
        auto afterNext = rest;
        const auto next = takeWord(afterNext);
        SampleHeader probe;
        // A thread's name may have a colon too, as "tmux: server" does.
        if (word.ends_with(':') && word.find_first_of("0123456789") != 0 &&
            (next.empty() || isAddressColumn(line, next) || word.find(':') + 1 < word.size() ||
             readCpu(previous, probe) || readIds(previous, probe) || isModeColumn(previous)))
            return {before(line, word), word};
        if (isAddressColumn(line, word))
            return {before(line, word), {}};
        previous = word;
    }
    return {line, {}};
}

SampleHeader parseUntimed(std::string_view line, UnpaddedNumber unpadded) {
    SampleHeader header;
    const auto [columns, event] = splitAtEvent(line);
    if (!event.empty())
        header.event = event.substr(0, event.size() - 1);
    auto left = trim(columns);
    if (!left.empty()) {
        const auto last = lastWord(left);
        auto earlier = left;
        dropLastWord(earlier);
        SampleHeader probe;
        // The first column of a line has no blank before it.
        const bool isPadded = widthOf(line, last) + (earlier.empty() ? 1 : 0) >= kPeriodWidth;
        if (isPadded || (unpadded == UnpaddedNumber::Period && !event.empty() &&
                         (readCpu(lastWord(earlier), probe) || readIds(lastWord(earlier), probe))))
            header.period = parseInt<std::int64_t>(last);
        if (header.period)
            left = earlier;
    }
    readThread(left, header);
    // The blanks before an address are a part of its column.
    const auto end =
        event.empty() ? columns.find_last_not_of(' ') + 1 : columns.size() + event.size();
    readOwnFrame(line, line.substr(end), header);
    return header;
}

/// Where the last bracket opens; a path may have brackets of its own, as in "(deleted)".
std::size_t libraryStart(std::string_view text) {
    int depth = 0;
    for (auto at = text.ends_with(')') ? text.size() : 0; at-- > 0;) {
        depth += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
        if (depth == 0)
            return at == 0 || text[at - 1] == ' ' || text[at - 1] == '\t' ? at : text.npos;
    }
    return text.npos;
}

} // namespace

bool SampleHeader::isUnmistakable() const {
    if (timeNs)
        return tid || cpu || period || !event.empty() || hasAddressColumn;
    return !event.empty() && (tid || cpu || period || hasAddressColumn);
}

unsigned SampleHeader::columns() const {
    unsigned bits = 0;
    for (const bool has : {!thread.empty(), tid.has_value(), cpu.has_value(), timeNs.has_value(),
                           period.has_value(), !event.empty(), hasAddressColumn})
        bits = bits << 1 | (has ? 1U : 0U);
    return bits;
}

SampleHeader parseHeader(std::string_view line, UnpaddedNumber unpadded) {
    // A thread's name is short, so it can look like a time only so often.
    constexpr int kMostStamps = 4;
    std::optional<SampleHeader> first;
    int stamps = 0;
    for (auto rest = line; !rest.empty() && stamps < kMostStamps;) {
        const auto word = takeWord(rest);
        SampleHeader header{.timeNs = parseStamp(word)};
        if (!header.timeNs)
            continue;
        ++stamps;
        readThread(before(line, word), header);
        readAfterStamp(line, rest, header);
        // Without ids before it, the time may have been a part of the thread's name.
        if (header.tid || header.cpu)
            return header;
        if (!first)
            first = header;
    }
    return first ? *first : parseUntimed(line, unpadded);
}

bool isSourceLine(std::string_view line, const SampleHeader& header) {
    return line.find_first_not_of(' ') == 2 && !header.thread.empty() && !header.tid &&
           !header.timeNs && !header.hasAddressColumn;
}

bool isSideBandRecord(std::string_view line) {
    return line.find("PERF_RECORD_") != line.npos;
}

std::size_t addressWidth(std::string_view line) {
    auto rest = line;
    return parseHex(takeWord(rest)) ? line.size() - rest.size() : 0;
}

bool isFrameLine(std::string_view line) {
    const auto width = addressWidth(line);
    if (width == 0 || line.starts_with('\t'))
        return width > 0;
    const auto header = parseHeader(line);
    if (header.timeNs && header.isUnmistakable())
        return false;
    if (width >= kAddressWidth)
        return true;
    // A thread may be called "dd", and a flat recording pads its name to 16 characters.
    if (header.isUnmistakable() || header.hasAddressColumn)
        return false;
    const bool fillsColumn = width == kAddressWidth - 1 && !line.starts_with(' ');
    return fillsColumn || parseFrame(line)->namesLibrary;
}

std::optional<ScriptFrame> parseFrame(std::string_view line) {
    const auto address = parseHex(takeWord(line));
    if (!address)
        return std::nullopt;
    ScriptFrame frame{.address = *address, .symbol = trim(line)};
    if (const auto open = libraryStart(frame.symbol); open != line.npos) {
        frame.library = frame.symbol.substr(open + 1, frame.symbol.size() - open - 2);
        frame.symbol = trim(frame.symbol.substr(0, open));
        frame.namesLibrary = true;
    }
    if (const auto plus = frame.symbol.rfind("+0x");
        plus != line.npos && parseHex(frame.symbol.substr(plus + 1)))
        frame.symbol = frame.symbol.substr(0, plus);
    if (frame.symbol == "[unknown]")
        frame.symbol = {};
    if (frame.library == "[unknown]" || frame.library == "inlined")
        frame.library = {};
    return frame;
}

} // namespace spanfire::formats::perf_script
