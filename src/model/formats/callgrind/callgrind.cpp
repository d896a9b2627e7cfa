#include "model/formats/callgrind/callgrind.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/formats/call_graph/call_graph.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/lines.h"

#include <algorithm>

namespace spanfire::formats::callgrind {
namespace {

using namespace data;
using call_graph::Costs;

/// A line is "key: value" in a header, "key=value" in the body, or else a line of costs.
struct Entry {
    std::string_view key;
    char separator = 0;
    std::string_view value;
};

Entry entryOf(std::string_view line) {
    const auto end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
    if (end == 0 || end == line.npos || (line[end] != ':' && line[end] != '='))
        return {.value = line};
    return {line.substr(0, end), line[end], trim(line.substr(end + 1))};
}

std::int64_t numberOf(std::string_view word) {
    if (word == ".")
        return 0;
    if (const auto number = parseInt<std::int64_t>(word))
        return *number;
    if (const auto number = word.starts_with("0x") ? parseHex(word) : std::nullopt)
        return static_cast<std::int64_t>(*number);
    malformed("expected a whole number, found {}", excerpt(word));
}

std::vector<std::string> wordsOf(std::string_view text) {
    std::vector<std::string> words;
    for (auto word = takeWord(text); !word.empty(); word = takeWord(text))
        words.emplace_back(word);
    return words;
}

/// Xdebug puts the unit in an event's name.
struct EventType {
    TypeName name;
    std::int64_t scale = 1;
};

EventType typeOfEvent(std::string_view event, bool isXdebug) {
    if (event == "Time_(10ns)")
        return {{"time", "nanoseconds"}, 10};
    if (event == "Time_(µs)" || (isXdebug && event == "Time"))
        return {{"time", "nanoseconds"}, 1000};
    if (event == "Memory_(bytes)" || (isXdebug && event == "Memory"))
        return {{"memory", "bytes"}};
    return {{event, "count"}};
}

/// "(3) name" gives a name a number, and "(3)" stands for it from then on.
class Names {
public:
    StringId resolve(std::string_view text, DictionaryBuilder& builder) {
        const auto close = text.starts_with('(') ? text.find(')') : text.npos;
        const auto number =
            close == text.npos ? std::nullopt : parseInt<std::uint64_t>(text.substr(1, close - 1));
        if (number)
            text = trim(text.substr(close + 1));
        if (number && text.empty()) {
            const auto known = byNumber_.find(*number);
            if (known == byNumber_.end())
                malformed("the name ({}) was never defined", *number);
            return known->second;
        }
        const auto name = builder.intern(text == "???" ? "" : text);
        return number ? byNumber_[*number] = name : name;
    }

private:
    absl::flat_hash_map<std::uint64_t, StringId> byNumber_;
};

class CallgrindReader {
public:
    void addLine(std::string_view line) {
        const auto [key, separator, value] = entryOf(line);
        if (separator == ':')
            addHeader(key, value);
        else if (separator == '=')
            addSpecification(key, value);
        else
            addCosts(value);
    }

    Batch finish() {
        if (events_.empty())
            malformed("it has no line that starts with 'events:'");
        std::vector<TypeName> types;
        types.reserve(events_.size());
        for (const auto& event : events_)
            types.push_back(typeOfEvent(event, isXdebug()).name);
        auto batch = call_graph::estimateStacks(graph_, types, builder_);
        checkTotals(batch);
        return batch;
    }

private:
    struct Place {
        StringId object{};
        StringId file{};
        StringId name{};
    };

    bool isXdebug() const { return creator_.starts_with("xdebug"); }

    void addHeader(std::string_view key, std::string_view value) {
        if (key == "creator") {
            creator_ = value;
        } else if (key == "events") {
            setEvents(wordsOf(value));
        } else if (key == "positions") {
            const auto kinds = wordsOf(value);
            positions_ = kinds.size();
            linePosition_ = std::ranges::find(kinds, "line") - kinds.begin();
        } else if (key == "summary" && events_.empty()) {
            return; // Its columns are not known yet.
        } else if (key == "summary" || key == "totals") {
            call_graph::addCosts(key == "totals" ? totals_ : summary_, costsIn(value));
        }
    }

    void setEvents(std::vector<std::string> events) {
        if (events.size() > kMaxCallgrindEvents)
            refuse(Errc::TooLarge, "it has more event types than the limit of {}",
                   kMaxCallgrindEvents);
        if (!events_.empty() && events != events_)
            malformed("this part has other event types than the part before it");
        events_ = std::move(events);
    }

    void addSpecification(std::string_view key, std::string_view value) {
        if (key == "ob") {
            here_.object = objects_.resolve(value, builder_);
        } else if (key == "fl") {
            lineFile_ = here_.file = files_.resolve(value, builder_);
        } else if (key == "fi" || key == "fe") {
            lineFile_ = files_.resolve(value, builder_);
        } else if (key == "fn") {
            here_.name = functions_.resolve(value, builder_);
            lineFile_ = here_.file;
            function_ = nodeAt(here_);
        } else if (key == "cob") {
            calleeObject_ = objects_.resolve(value, builder_);
        } else if (key == "cfi" || key == "cfl") {
            calleeFile_ = files_.resolve(value, builder_);
        } else if (key == "cfn") {
            callee_ = nodeAt({calleeObject_.value_or(here_.object), calleeFile_.value_or(lineFile_),
                              functions_.resolve(value, builder_)});
        } else if (key == "calls") {
            if (!callee_)
                malformed("a call without a cfn= line before it");
            isCall_ = true;
            calleeObject_ = calleeFile_ = std::nullopt;
        } else if (key == "jfi" || key == "jfn") { // Jumps are not read, but may define names.
            (key == "jfi" ? files_ : functions_).resolve(value, builder_);
        } else if (key != "jump" && key != "jcnd") {
            malformed("unknown key {}", excerpt(key));
        }
    }

    std::size_t nodeAt(const Place& place) {
        const auto [known, isNew] =
            nodes_.try_emplace(std::tuple(place.object, place.file, place.name));
        if (!isNew)
            return known->second;
        // Valgrind calls a function price'2 while it is on the stack twice.
        std::string name(builder_.dictionary()[place.name]);
        if (const auto mark = name.rfind('\'');
            mark != name.npos && parseInt<int>(name.substr(mark + 1)))
            name.resize(mark);
        const Function function{.name = builder_.intern(name.empty() ? kUnknownFrame : name),
                                .file = place.file};
        const Mapping mapping{.file = place.object, .hasFunctions = place.object != StringId{}};
        return known->second =
                   graph_.addFunction(builder_.intern(function), builder_.intern(mapping));
    }

    const Costs& costsIn(std::string_view text) {
        costs_.clear();
        for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) {
            if (costs_.size() == events_.size())
                malformed("more costs than the {} event types", events_.size());
            costs_.push_back(checkedProduct(numberOf(word),
                                            typeOfEvent(events_[costs_.size()], isXdebug()).scale));
        }
        return costs_;
    }

    /// A position is a number, "*" for the last one, or a difference from it.
    void addCosts(std::string_view text) {
        for (std::size_t position = 0; position < positions_; ++position) {
            const auto word = takeWord(text);
            if (word == "*")
                continue;
            const auto number = numberOf(word.substr(word.starts_with('+') ? 1 : 0));
            if (position == linePosition_)
                line_ = word.starts_with('+') || word.starts_with('-') ? checkedSum(line_, number)
                                                                       : number;
        }
        if (!function_)
            malformed("costs before the first fn= line");
        // The file does not say which of the function's own lines inlined a line of another file.
        const auto line = lineFile_ == here_.file ? std::max<std::int64_t>(line_, 0) : 0;
        const auto& costs = costsIn(text);
        if (std::exchange(isCall_, false))
            return graph_.addCall(*function_, *callee_, line, costs);
        graph_.addSelf(*function_, line, costs);
        call_graph::addCosts(sum_, costs);
    }

    /// `totals:` is the sum of the lines. `summary:` may hold costs that no line has.
    void checkTotals(Batch& batch) const {
        const auto first = [](const Costs& costs) { return costs.empty() ? 0 : costs[0]; };
        const auto sum = first(sum_);
        const auto stated = first(totals_.empty() ? summary_ : totals_);
        const bool differs =
            totals_.empty() ? !isXdebug() && sum < stated - stated / 100 : sum != stated;
        if (differs)
            addWarning(
                batch,
                fmt::format("its lines add up to {} {}, but it states {}; it may be cut short",
                            formatCount(sum), printable(events_[0]), formatCount(stated)));
        else if (isXdebug() ? summary_.empty()
                            : creator_.starts_with("callgrind-") && totals_.empty())
            addWarning(batch, "it ends without its totals, so it may be cut short");
    }

    DictionaryBuilder builder_;
    call_graph::CallGraph graph_;
    absl::flat_hash_map<std::tuple<StringId, StringId, StringId>, std::size_t> nodes_;
    Names objects_;
    Names files_;
    Names functions_;

    std::string creator_;
    std::vector<std::string> events_;
    std::size_t positions_ = 1;
    std::size_t linePosition_ = 0;
    Costs summary_;
    Costs totals_;
    Costs sum_;

    Place here_;
    StringId lineFile_{};
    std::int64_t line_ = 0;
    std::optional<std::size_t> function_;
    std::optional<StringId> calleeObject_;
    std::optional<StringId> calleeFile_;
    std::optional<std::size_t> callee_;
    bool isCall_ = false;
    Costs costs_;
};

/// Xdebug puts a line of equal signs between the runs that it appends to one file.
bool isRemark(std::string_view line) {
    return line.empty() || line.starts_with('#') || line.starts_with("====");
}

} // namespace

bool recognize(std::string_view head) {
    constexpr std::size_t kLongestHeader = 100;
    bool hasEvents = false;
    for (const auto& line : firstLines(head, kLongestHeader)) {
        const auto entry = entryOf(trim(line));
        if (entry.separator != ':' && !isRemark(line))
            return hasEvents && entry.separator == '=';
        hasEvents |= entry.key == "events";
    }
    return hasEvents && head.find("creator:") != head.npos;
}

void read(Input& input, ReadContext& context) {
    CallgrindReader reader;
    Lines lines(input);
    // Names and lines are relative to those before them, so nothing after a bad line can be
    // trusted.
    while (const auto line = lines.next())
        if (!isRemark(trim(*line)))
            at("line", lines.number(), [&] { reader.addLine(trim(*line)); });
    lines.warnOfStrayBytes(context);
    context.emit("callgrind", reader.finish());
}

} // namespace spanfire::formats::callgrind
