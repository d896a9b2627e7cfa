#include "model/formats/dtrace/dtrace.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/lines.h"

#include <algorithm>

namespace spanfire::formats::dtrace {
namespace {

using namespace data;

std::size_t indentOf(std::string_view line) {
    return std::min(line.find_first_not_of(" \t"), line.size());
}

/// "module`function+0x1c", or an address. Frames of Java and the like have neither form, and are
/// known by their indent, which is deeper than that of the other keys.
bool isFrameLine(std::string_view line) {
    constexpr std::size_t kFrameIndent = 10;
    const auto text = trim(line);
    return indentOf(line) > 0 &&
           (text.find('`') != text.npos || (text.starts_with("0x") && parseHex(text)) ||
            indentOf(line) >= kFrameIndent);
}

/// "  8  35077    :tick-60s", under the heading "CPU ID FUNCTION:NAME".
bool isProbeLine(std::string_view line) {
    return parseInt<int>(takeWord(line)) && parseInt<int>(takeWord(line)) &&
           takeWord(line).find(':') != line.npos;
}

/// A record is its keys, of which a stack has a line for each frame, leaf first; then its value.
class AggregationReader {
public:
    bool isInRecord() const { return !leafFirst_.empty(); }

    void addLine(std::string_view line) {
        const auto text = trim(line);
        if (const auto value = parseInt<std::int64_t>(text))
            return endRecord(*value);
        if (isProbeLine(line) || indentOf(line) == 0) {
            keys_.clear();
            if (!std::exchange(leafFirst_, {}).empty())
                malformed("the stack before it has no value");
        } else if (isFrameLine(line)) {
            addFrame(text);
        } else {
            addKeys(text);
        }
    }

    void finish(ReadContext& context) {
        if (hasOtherRecords_ || (keysEndInNumber_ && !isInRecord()))
            context.warn("values without a stack were left out");
        if (profile_.samples.size() > 0)
            context.emit("dtrace", batchOf(builder_, std::move(profile_)));
    }

private:
    void addFrame(std::string_view text) {
        const auto tick = text.find('`');
        const auto function = withoutOffset(tick == text.npos ? text : text.substr(tick + 1));
        const auto module = text.substr(0, tick == text.npos ? 0 : tick);
        // An address alone does not tell the functions of two modules apart.
        leafFirst_.push_back(
            frameInBinary(builder_, function.starts_with("0x") ? text : function, module));
    }

    /// A value follows the last key on its line, unless that key is a stack.
    void addKeys(std::string_view text) {
        const auto space = text.find_last_of(" \t");
        const auto value =
            space == text.npos ? std::nullopt : parseInt<std::int64_t>(text.substr(space + 1));
        const bool endsRecord = value && isInRecord();
        if (!isInRecord()) {
            hasOtherRecords_ |= keysEndInNumber_;
            keys_.clear();
        }
        keysEndInNumber_ = value && !endsRecord;
        auto keys = endsRecord ? text.substr(0, space) : text;
        for (auto word = takeWord(keys); !word.empty(); word = takeWord(keys))
            keys_.append(keys_.empty() ? "" : " ").append(word);
        if (endsRecord)
            endRecord(*value);
    }

    void endRecord(std::int64_t value) {
        Row row{builder_.stack(leafFirst_)};
        if (!keys_.empty()) {
            auto key = builder_.attribute("key", keys_);
            row.attributes = builder_.attributes({&key, 1});
        }
        addRow(profile_, row, {value});
        leafFirst_.clear();
        keys_.clear();
        keysEndInNumber_ = false;
    }

    DictionaryBuilder builder_;
    Profile profile_ = newProfile(builder_, {{"samples", "count"}});
    std::vector<LocationId> leafFirst_;
    std::string keys_;
    bool keysEndInNumber_ = false;
    bool hasOtherRecords_ = false;
};

} // namespace

bool recognize(std::string_view head) {
    bool hasModule = false;
    bool afterFrame = false;
    for (const auto& line : firstLines(wholeLines(head), SIZE_MAX)) {
        auto text = trim(line);
        const auto lastWord = text.substr(text.find_last_of(" \t") + 1);
        if (hasModule && afterFrame && indentOf(line) > 0 && parseInt<std::int64_t>(lastWord) &&
            text.find('`') == text.npos)
            return true;
        afterFrame = isFrameLine(line);
        const auto first = takeWord(text);
        const auto tick = first.find('`');
        hasModule = afterFrame &&
                    (hasModule || (tick != first.npos && tick > 0 && tick + 1 < first.size()));
    }
    return false;
}

void read(Input& input, ReadContext& context) {
    AggregationReader reader;
    Lines lines(input);
    while (const auto line = lines.next()) {
        if (line->starts_with("dtrace: ")) {
            if (line->find(" drop") != line->npos || line->find(" error") != line->npos)
                context.warn(printable(*line));
        } else if (line->find("- Distribution -") != line->npos) {
            malformed("line {}: expected one number for each stack, as count() and sum() give, "
                      "found a histogram",
                      lines.number());
        } else if (!line->empty()) {
            context.record("line", lines.number(), [&] { reader.addLine(*line); });
        }
    }
    if (reader.isInRecord())
        context.warn(
            "the last stack has no value, and was left out; DTrace prints the largest values last");
    lines.warnOfStrayBytes(context);
    reader.finish(context);
}

} // namespace spanfire::formats::dtrace
