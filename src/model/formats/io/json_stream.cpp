#include "model/formats/io/json_stream.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/limits.h"

#include <algorithm>

namespace spanfire::formats {
namespace {

/// A comment, or the fence around a document that was copied from a chat or a ticket.
bool isRemark(std::string_view line) {
    return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

/// Finds where a document ends by its brackets, and leaves the rest of the grammar to the parser.
class DocumentScanner {
public:
    enum class State : std::uint8_t { Open, Whole, Broken };

    /// Carries on where it stopped; `text` starts at the document's first byte.
    void scan(std::string_view text) {
        while (state_ == State::Open && at_ < text.size()) {
            if (inString_)
                scanString(text);
            else
                scanToken(text);
        }
    }

    State state() const { return state_; }
    std::size_t length() const { return at_; }
    /// Where a later line starts with a bracket, as the next record would; else 0.
    std::size_t nextRecord() const { return nextRecord_; }
    /// Where the last array or object directly inside the document ended; else 0.
    std::size_t lastItemEnd() const { return lastItemEnd_; }
    bool tooDeep() const { return depth_ > kMaxJsonDepth; }

private:
    void scanString(std::string_view text) {
        auto at = at_;
        for (; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
            if (text[at] != '\\')
                continue;
            // The escaped byte may not have arrived yet; it is skipped all the same.
            if (at + 1 == text.size() || text[at + 1] != '\n')
                ++at;
        }
        if (at < text.size()) {
            inString_ = false;
            state_ = text[at] == '\n' ? State::Broken : State::Open;
            at += text[at] == '"' ? 1 : 0;
        }
        at_ = at;
    }

    void scanToken(std::string_view text) {
        const char byte = text[at_];
        if (byte == '{' || byte == '[') {
            if (nextRecord_ == 0 && at_ > 0 && text[at_ - 1] == '\n')
                nextRecord_ = at_;
            if (!valueMayFollow_ || ++depth_ > kMaxJsonDepth) {
                state_ = State::Broken;
                return;
            }
        } else if (byte == '}' || byte == ']') {
            if (--depth_ == 0)
                state_ = State::Whole;
            else if (depth_ == 1)
                lastItemEnd_ = at_ + 1;
        }
        inString_ = byte == '"';
        if (static_cast<unsigned char>(byte) > ' ')
            valueMayFollow_ = byte == '[' || byte == ',' || byte == ':';
        ++at_;
    }

    State state_ = State::Open;
    std::size_t at_ = 0;
    std::size_t depth_ = 0;
    std::size_t nextRecord_ = 0;
    std::size_t lastItemEnd_ = 0;
    bool inString_ = false;
    bool valueMayFollow_ = true;
};

class JsonStream {
public:
    JsonStream(Input& input, ReadContext& context, bool (*mayStayOpen)(Json))
        : input_(input), context_(context), mayStayOpen_(mayStayOpen) {}

    void read(const std::function<void(Json, std::string_view)>& visit) {
        while (skipSeparators()) {
            const auto line = line_;
            if (const auto text = nextDocument(); !text.empty())
                context_.record("line", line, [&] {
                    visit(parser_.parse(text), text);
                    if (parser_.foundStrayBytes())
                        context_.warn(fmt::format("line {}: the document has bytes that are not "
                                                  "text, and was read in spite of them",
                                                  line));
                });
        }
    }

private:
    void consume(std::string_view text) {
        for (auto at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1))
            ++line_;
        input_.skip(text.size());
    }

    /// White space, and what joining files or preallocating them leaves between records.
    bool skipSeparators() {
        constexpr std::string_view kSeparators{" \t\r\n\f,\x1a\x1e\0", 9};
        while (!input_.atEnd()) {
            const auto text = input_.peek(kByteOrderMark.size());
            const auto count = text.starts_with(kByteOrderMark)
                                   ? kByteOrderMark.size()
                                   : text.find_first_not_of(kSeparators);
            if (count != 0)
                consume(text.substr(0, count));
            else if (isRemark(text))
                skipLine();
            else
                return true;
        }
        return false;
    }

    void skipLine() {
        for (auto end = std::string_view::npos; end == std::string_view::npos && !input_.atEnd();) {
            const auto text = input_.peek(1);
            end = text.find('\n');
            consume(text.substr(0, end == text.npos ? end : end + 1));
        }
    }

    /// Up to the next line that starts with a bracket.
    void skipToNextRecord() {
        do
            skipLine();
        while (!input_.atEnd() && input_.peek(1)[0] != '{' && input_.peek(1)[0] != '[');
    }

    void report(Errc code, const std::string& message) {
        context_.record("line", line_, [&] { refuse(code, "{}", message); });
    }

    /// Empty if there was only something to report.
    std::string_view nextDocument() {
        auto text = input_.peek(1);
        if (text[0] != '{' && text[0] != '[') {
            report(Errc::Malformed, "expected a JSON document, found " +
                                        excerpt(text.substr(0, text.find_first_of("\r\n"))));
            skipToNextRecord();
            return {};
        }
        DocumentScanner scanner;
        for (std::size_t seen = 0; text.size() > seen; text = input_.peek(seen + 1)) {
            scanner.scan(text);
            if (scanner.state() != DocumentScanner::State::Open)
                break;
            seen = text.size();
            if (seen > kMaxDocumentBytes)
                refuse(Errc::TooLarge, "line {}: a document is larger than the limit of {} MiB",
                       line_, kMaxDocumentBytes / kMiB);
        }
        text = text.substr(0, scanner.length());
        if (scanner.state() == DocumentScanner::State::Whole) {
            consume(text);
            return text;
        }
        if (scanner.state() == DocumentScanner::State::Open && closeArray(scanner, text))
            return closedArray_;
        recover(scanner, text);
        return {};
    }

    bool closeArray(const DocumentScanner& scanner, std::string_view text) {
        if (!mayStayOpen_ || text[0] != '[' || scanner.lastItemEnd() == 0)
            return false;
        input_.checkSource();
        closedArray_ = std::string(text.substr(0, scanner.lastItemEnd())) + ']';
        if (!guarded([&] { return mayStayOpen_(parser_.parse(closedArray_)); }).value_or(false))
            return false;
        const bool isCut = text.find_first_not_of(", \t\r\n", scanner.lastItemEnd()) != text.npos;
        consume(text);
        if (isCut)
            context_.warn(
                fmt::format("cut short at line {}; the whole items before it were read", line_));
        return true;
    }

    void recover(const DocumentScanner& scanner, std::string_view text) {
        const auto lastLine = line_ + static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
        if (scanner.tooDeep())
            refuse(Errc::TooLarge, "line {}: JSON nests deeper than the limit of {}", lastLine,
                   kMaxJsonDepth);
        // The items of an array are often written one a line, and are no records.
        const auto next = text[0] == '{' ? scanner.nextRecord() : 0;
        const auto length = text.size();
        const bool oneLine = lastLine == line_;
        // Nothing but a line end follows.
        if (next == 0 && input_.peek(length + 2).size() < length + 2) {
            input_.checkSource();
            cutShort("cut short at line {}: the JSON document that starts on line {} does not end",
                     lastLine, line_);
        }
        report(Errc::Malformed, next != 0 || oneLine
                                    ? "the JSON document does not end"
                                    : fmt::format("the JSON document breaks on line {}", lastLine));
        consume(input_.peek(1).substr(0, next != 0 ? next : length));
        if (next == 0)
            skipToNextRecord();
    }

    Input& input_;
    ReadContext& context_;
    bool (*mayStayOpen_)(Json);
    std::string closedArray_;
    JsonParser parser_;
    std::uint64_t line_ = 1;
};

} // namespace

bool startsAsJson(std::string_view head) {
    // A file that `tail` made starts in the middle of a record.
    if (head.find("\n{\"resource") != head.npos)
        return true;
    head = trim(head);
    while (isRemark(head))
        head = trim(head.substr(std::min(head.find('\n'), head.size())));
    if (head.empty() || (head[0] != '{' && head[0] != '['))
        return false;
    // Folded stacks may start with a frame such as "[unknown]" or "{closure}".
    const auto rest = trim(head.substr(1));
    const std::string_view next = head[0] == '{' ? "\"}" : "{[]";
    return rest.empty() || next.find(rest[0]) != next.npos;
}

void forEachJsonDocument(Input& input, ReadContext& context,
                         const std::function<void(Json, std::string_view)>& visit,
                         bool (*mayStayOpen)(Json)) {
    JsonStream(input, context, mayStayOpen).read(visit);
}

} // namespace spanfire::formats
