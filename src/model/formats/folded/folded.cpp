#include "model/formats/folded/folded.h"

#include "model/base/text.h"
#include "model/formats/folded/folded_line.h"
#include "model/formats/io/building.h"
#include "model/formats/io/fractions.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/lines.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>

namespace spanfire::formats::folded {
namespace {

using namespace data;

enum class Columns : std::uint8_t {
    Weights,     ///< One number a line. Fractions are kept in a type of their own.
    Counts,      ///< One number a line. Fractions are only rounded.
    Differential ///< Two numbers a line.
};

struct Count {
    std::int64_t whole = 0;
    double withFraction = 0; ///< 0 if it has none.
};

Count parseCount(std::string_view text) {
    if (const auto whole = parseInt<std::int64_t>(text))
        return {*whole};
    if (!isNumber(text) && text.find_first_of("0123456789") != 0)
        malformed("no count; expected 'main;work 12'");
    if (!isNumber(text))
        malformed("the count must be a plain number, not {}", excerpt(text));
    const auto real = *parseDouble(text);
    return {checkedRound(real), real};
}

class FoldedReader {
public:
    explicit FoldedReader(Columns columns) : columns_(columns) {}

    void addLine(std::string_view line) {
        auto parts = splitCount(line);
        std::array<Count, 2> counts{parseCount(parts.count)};
        if (columns_ == Columns::Differential) {
            parts = splitCount(parts.stack);
            if (!isNumber(parts.count))
                malformed("one count, where the lines before it have two");
            counts = {parseCount(parts.count), counts[0]};
        }
        StackId stack{};
        for (auto rest = parts.stack; !rest.empty();)
            if (const auto name = trim(takeFrame(rest)); !name.empty())
                stack = builder_.intern(StackNode{stack, location(name)});
        for (std::size_t column = 0; column < counts.size(); ++column)
            if (auto& count = counts[column]; count.withFraction != 0)
                count.whole = fractions_[column].split(rows(), count.withFraction);
        addRow(profile_, {stack}, {counts[0].whole, counts[1].whole});
    }

    std::size_t rows() const { return profile_.samples.size(); }

    void finish(ReadContext& context) {
        if (columns_ == Columns::Differential)
            context.warn("every line ends in two numbers, as in a differential file; they were "
                         "read as the types base_samples and samples");
        if (columns_ == Columns::Weights && !fractions_[0].empty()) {
            context.warn(fractions_[0].roundAndKeep(profile_, builder_));
        } else if (!fractions_[0].empty() || !fractions_[1].empty()) {
            for (std::size_t column = 0; column < profile_.types.size(); ++column)
                fractions_[column].roundInto(profile_, column);
            context.warn(Fractions::kWarning);
        }
        context.emit("folded", batchOf(builder_, std::move(profile_)));
    }

private:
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

    Columns columns_;
    DictionaryBuilder builder_;
    Profile profile_ = columns_ == Columns::Differential
                           ? newProfile(builder_, {{"base_samples", "count"}, {"samples", "count"}})
                           : newProfile(builder_, {{"samples", "count"}});
    absl::flat_hash_map<StringId, LocationId> locations_;
    std::array<Fractions, 2> fractions_; ///< By column.
};

bool isComment(std::string_view line) {
    return line.starts_with("# ") || (line.starts_with('#') && !isNumber(splitCount(line).count));
}

void readColumns(Columns columns, Input& input, ReadContext& context) {
    FoldedReader reader(columns);
    Lines lines(input);
    std::size_t badLines = 0;
    while (const auto line = lines.next())
        if (!line->empty() && !isComment(*line) &&
            !context.record("line", lines.number(), [&] { reader.addLine(*line); }))
            ++badLines;
    // Where most lines are bad, the others end in a number by chance.
    if (reader.rows() == 0 || badLines > reader.rows())
        return;
    lines.warnOfStrayBytes(context);
    reader.finish(context);
}

} // namespace

void read(Input& input, ReadContext& context) {
    const bool twoCounts = isDifferential(input.peek(kHeadBytes).substr(0, kHeadBytes));
    readColumns(twoCounts ? Columns::Differential : Columns::Weights, input, context);
}

void readCounts(Input& input, ReadContext& context) {
    readColumns(Columns::Counts, input, context);
}

} // namespace spanfire::formats::folded
