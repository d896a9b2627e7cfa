#include "model/formats/folded/folded.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/lines.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

namespace spanfire::formats::folded {
namespace {

using namespace data;

struct FoldedLine {
    std::string_view stack;
    std::string_view count;
};

/// The count is the last word; any spaces before it belong to names.
FoldedLine split(std::string_view line) {
    const auto blank = line.find_last_of(" \t");
    if (blank == line.npos)
        return {.stack = line};
    return {trim(line.substr(0, blank)), line.substr(blank + 1)};
}

bool isNumber(std::string_view text) {
    return std::isfinite(parseDouble(text).value_or(NAN));
}

class FoldedReader {
public:
    void addLine(std::string_view line) {
        const auto [frames, count] = split(line);
        const auto value = valueOf(count);
        StackId stack{};
        for (auto rest = frames; !rest.empty();) {
            const auto name = rest.substr(0, rest.find(';'));
            rest.remove_prefix(std::min(name.size() + 1, rest.size()));
            if (!trim(name).empty())
                stack = builder_.intern(StackNode{stack, location(trim(name))});
        }
        addRow(profile_, {stack}, {value});
        twoCounts_ &= isNumber(split(frames).count);
    }

    void finish(ReadContext& context) {
        constexpr std::size_t kNoCoincidence = 3;
        if (profile_.samples.size() == 0)
            return;
        if (rounded_)
            context.warn("counts with fractions were rounded to whole numbers");
        if (twoCounts_ && profile_.samples.size() >= kNoCoincidence)
            context.warn("every line ends in two numbers, as in a differential file; the last was "
                         "read as the count. To compare, open the two original files");
        context.emit("folded", batchOf(builder_, std::move(profile_)));
    }

private:
    std::int64_t valueOf(std::string_view count) {
        if (const auto whole = parseInt<std::int64_t>(count))
            return *whole;
        if (!isNumber(count) && count.find_first_of("0123456789") != 0)
            malformed("no count; expected 'main;work 12'");
        if (!isNumber(count))
            malformed("the count must be a plain number, not {}", excerpt(count));
        const auto real = *parseDouble(count);
        rounded_ |= real != std::round(real);
        return checkedRound(real);
    }

    LocationId location(std::string_view name) {
        const auto [known, isNew] = locations_.try_emplace(builder_.intern(name));
        if (isNew)
            known->second = newLocation(name);
        return known->second;
    }

    LocationId newLocation(std::string_view name) {
        // FlameGraph and async-profiler mark kernel, compiled, inlined and interpreted frames.
        constexpr std::size_t kMarkBytes = 4;
        if (name.size() > kMarkBytes && name.ends_with(']')) {
            const auto mark = name.substr(name.size() - kMarkBytes);
            if (mark.starts_with("_[") && std::string_view("kji01").find(mark[2]) != mark.npos) {
                const auto plain = builder_.frame(name.substr(0, name.size() - kMarkBytes));
                return withFrameType(builder_, builder_.dictionary()[plain],
                                     mark[2] == 'k' ? "kernel" : "jvm");
            }
        }
        // py-spy writes "function (file:line)". The file stays in the name, to tell apart the
        // many functions called __init__.
        const auto open = name.rfind(" (");
        const auto colon = name.rfind(':');
        if (name.ends_with(')') && open != name.npos && colon != name.npos && colon > open + 2)
            if (const auto line = parseInt<int>(name.substr(colon + 1, name.size() - colon - 2)))
                return builder_.frame(fmt::format("{})", name.substr(0, colon)),
                                      name.substr(open + 2, colon - open - 2), *line);
        return builder_.frame(name);
    }

    DictionaryBuilder builder_;
    Profile profile_ = newProfile(builder_, {{"samples", "count"}});
    absl::flat_hash_map<StringId, LocationId> locations_;
    bool rounded_ = false;
    bool twoCounts_ = true;
};

bool isComment(std::string_view line) {
    return line.starts_with("# ") || (line.starts_with('#') && !isNumber(split(line).count));
}

} // namespace

bool recognize(std::string_view head) {
    if (looksBinary(head))
        return false;
    const auto lines = firstLines(head, 50);
    const auto counted = static_cast<std::size_t>(
        std::ranges::count_if(lines, [](const auto& line) { return isNumber(split(line).count); }));
    // A stack may be longer than the head; and if it has no count, the reader can say so.
    if (counted == 0)
        return !lines.empty() && lines[0].find(';') < lines[0].size() - 1;
    return 2 * counted >= lines.size();
}

void read(Input& input, ReadContext& context) {
    FoldedReader reader;
    Lines lines(input);
    while (const auto line = lines.next())
        if (!line->empty() && !isComment(*line))
            context.record("line", lines.number(), [&] { reader.addLine(*line); });
    reader.finish(context);
}

} // namespace spanfire::formats::folded
