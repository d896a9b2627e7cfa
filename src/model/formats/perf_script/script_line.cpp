#include "model/formats/perf_script/script_line.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/lines.h"

namespace spanfire::formats::perf_script {
namespace {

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

/// Reads from the right, since a thread's name may hold anything.
void readThread(std::string_view text, SampleHeader& header) {
    text = trim(text);
    if (readCpu(lastWord(text), header))
        dropLastWord(text);
    if (readIds(lastWord(text), header))
        dropLastWord(text);
    header.thread = text;
}

void readAfterStamp(std::string_view text, SampleHeader& header) {
    auto rest = text;
    auto word = takeWord(rest);
    auto afterNext = rest;
    // Without an event after it, a number with more to follow is a frame's address.
    if (const auto next = takeWord(afterNext); next.empty() || next.ends_with(':'))
        header.period = parseInt<std::int64_t>(word);
    if (header.period) {
        text = rest;
        word = takeWord(rest);
    }
    if (word.ends_with(':')) {
        header.event = word.substr(0, word.size() - 1);
        text = rest;
    }
    header.rest = trim(text);
}

std::string_view before(std::string_view line, std::string_view word) {
    return line.substr(0, static_cast<std::size_t>(word.data() - line.data()));
}

/// Without a time: "name pid [cpu] period event:".
SampleHeader parseUntimed(std::string_view line) {
    SampleHeader header;
    auto left = trim(line);
    if (left.ends_with(':')) {
        header.event = lastWord(left).substr(0, lastWord(left).size() - 1);
        dropLastWord(left);
        auto earlier = left;
        dropLastWord(earlier);
        SampleHeader probe;
        if (readCpu(lastWord(earlier), probe) || readIds(lastWord(earlier), probe))
            header.period = parseInt<std::int64_t>(lastWord(left));
        if (header.period)
            left = earlier;
    }
    readThread(left, header);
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

SampleHeader parseHeader(std::string_view line) {
    std::optional<SampleHeader> first;
    for (auto rest = line; !rest.empty();) {
        const auto word = takeWord(rest);
        SampleHeader header{.timeNs = parseStamp(word)};
        if (!header.timeNs)
            continue;
        readThread(before(line, word), header);
        readAfterStamp(rest, header);
        // Without ids before it, the time may have been a part of the thread's name.
        if (header.tid || header.cpu)
            return header;
        if (!first)
            first = header;
    }
    return first ? *first : parseUntimed(line);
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
