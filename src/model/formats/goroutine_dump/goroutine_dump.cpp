#include "model/formats/goroutine_dump/goroutine_dump.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/lines.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>

namespace spanfire::formats::goroutine_dump {
namespace {

using namespace data;

struct Heading {
    std::int64_t id = 0;
    std::string_view status; ///< "chan receive, 5 minutes, locked to thread"
};

/// "goroutine 7 [STATUS]:". A crash puts more between the number and the bracket.
std::optional<Heading> headingOf(std::string_view line) {
    const auto open = line.find('[');
    const auto status = line.substr(open + 1);
    if (open == line.npos || !line.ends_with(':') || takeWord(line) != "goroutine")
        return std::nullopt;
    const auto id = parseInt<std::int64_t>(takeWord(line));
    // Labels may follow the status, inside or after the brackets.
    const auto end = std::min(status.find(']'), status.find(" labels:"));
    return id && end != status.npos ? std::optional(Heading{*id, status.substr(0, end)})
                                    : std::nullopt;
}

struct SourceLine {
    std::string_view file;
    int line = 0;
};

/// "/src/main.go:12 +0x1c", which follows the line with the function.
std::optional<SourceLine> sourceLineOf(std::string_view text) {
    text = text.substr(0, std::min(text.find(" +0x"), text.find(" fp=0x")));
    const auto colon = text.rfind(':');
    const auto line = colon == text.npos ? std::nullopt : parseInt<int>(text.substr(colon + 1));
    return line ? std::optional(SourceLine{text.substr(0, colon), *line}) : std::nullopt;
}

constexpr std::string_view kCreatedBy = "created by ";

/// "main.(*Cart).price(0xc0, {0x1, 0x2})"
bool isCall(std::string_view line) {
    return line.ends_with(')') && line.rfind('(') != line.npos && line.rfind('(') > 0;
}

class DumpReader {
public:
    void addLine(std::string_view indented, std::uint64_t number) {
        const auto line = trim(indented);
        if (const auto heading = headingOf(line))
            return startGoroutine(*heading);
        if (!isInGoroutine_ || line.empty())
            return;
        if (const auto source = call_.empty() ? std::nullopt : sourceLineOf(line);
            source && (line.size() < indented.size() || source->file.ends_with(".go") ||
                       source->file.ends_with(".s")))
            return addFrame(*source);
        if (sourceLineOf(line) && line.find(" +0x") != line.npos) {
            unplaced_.note(number);
        } else if (isCall(line) || line.starts_with(kCreatedBy)) {
            call_ = line;
        } else if (line.starts_with("...") && line.ends_with("elided...")) {
            leafFirst_.push_back(builder_.frame("[truncated]"));
        } else if (line.ends_with("stack unavailable")) {
            leafFirst_.push_back(builder_.frame("[stack unavailable]"));
        } else if (line == "runtime stack:" || line.starts_with("[originating from goroutine")) {
            endGoroutine();
        } else if (sourceLineOf(line)) {
            call_.clear(); // Both lines were the program's own output.
        }
    }

    Batch finish(std::uint64_t lastLine) {
        if (isInGoroutine_ && (!call_.empty() || leafFirst_.empty()))
            unplaced_.note(lastLine);
        endGoroutine();
        auto batch = batchOf(builder_, std::move(profile_));
        unplaced_.report(batch, "line",
                         "a stack is cut short or mixed with other output, and may lack frames");
        if (dump_ > 1)
            addWarning(batch, fmt::format("it holds {} dumps, which are added up; choose one with "
                                          "--where dump={}",
                                          dump_, dump_));
        return batch;
    }

private:
    void startGoroutine(const Heading& heading) {
        endGoroutine();
        // Number 0 is the scheduler's stack on a thread.
        if (heading.id == 0)
            return;
        isInGoroutine_ = true;
        if (!ids_.insert(heading.id).second) {
            ++dump_;
            ids_ = {heading.id};
        }
        attributes_ = {numberAttribute(builder_, "goroutine.id", heading.id),
                       numberAttribute(builder_, "dump", dump_)};
        const std::vector<std::string> parts = absl::StrSplit(std::string(heading.status), ", ");
        attributes_.push_back(builder_.attribute("goroutine.state", parts.front()));
        for (std::string_view part : parts) {
            if (part == "locked to thread")
                attributes_.push_back({builder_.intern("goroutine.locked"), Value::ofBool(true)});
            else if (const auto minutes = parseInt<int>(takeWord(part));
                     minutes && part == " minutes")
                attributes_.push_back(
                    numberAttribute(builder_, "goroutine.wait_minutes", *minutes));
        }
    }

    void addFrame(const SourceLine& source) {
        const auto text = std::exchange(call_, {});
        const std::string_view call = text;
        if (call.starts_with(kCreatedBy)) {
            const auto creator = call.substr(kCreatedBy.size());
            attributes_.push_back(builder_.attribute(
                "goroutine.created_by", creator.substr(0, creator.find(" in goroutine "))));
            return endGoroutine();
        }
        leafFirst_.push_back(
            builder_.frame(call.substr(0, call.rfind('(')), source.file, source.line));
    }

    void endGoroutine() {
        if (std::exchange(isInGoroutine_, false))
            addRow(profile_, {builder_.stack(leafFirst_), builder_.attributes(attributes_)}, {1});
        leafFirst_.clear();
        call_.clear();
    }

    DictionaryBuilder builder_;
    Profile profile_ = newProfile(builder_, {{"goroutine", "count"}});
    Repairs unplaced_;
    std::int64_t dump_ = 1;
    absl::flat_hash_set<std::int64_t> ids_; ///< Of this dump. One that repeats starts the next.

    bool isInGoroutine_ = false;
    std::vector<Attribute> attributes_;
    std::vector<LocationId> leafFirst_;
    std::string call_; ///< Waits for the line with its place.
};

} // namespace

bool recognize(std::string_view head) {
    if (head.find("goroutine") == head.npos)
        return false;
    const auto lines = firstLines(head, SIZE_MAX);
    for (std::size_t at = 0; at + 2 < lines.size(); ++at)
        if (headingOf(trim(lines[at])) && isCall(lines[at + 1]) && sourceLineOf(lines[at + 2]))
            return true;
    return false;
}

void read(Input& input, ReadContext& context) {
    DumpReader reader;
    Lines lines(input);
    while (const auto line = lines.next())
        reader.addLine(*line, lines.number());
    lines.warnOfStrayBytes(context);
    context.emit("goroutine-dump", reader.finish(lines.number()));
}

} // namespace spanfire::formats::goroutine_dump
