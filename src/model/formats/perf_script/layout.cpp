#include "model/formats/perf_script/layout.h"

#include "model/formats/io/sources.h"
#include "model/formats/perf_script/script_lines.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace spanfire::formats::perf_script {
namespace {

/// Linux keeps 15 bytes of a thread's name. Other systems that write this format keep more.
constexpr std::size_t kLongestBareName = 16;
/// Where an address ends in a line of a flat recording that starts with it.
constexpr std::size_t kFlatAddressEnd = 17;

/// Such a frame is not a line of assembly like "\tadd r1, r2".
bool isSureFrame(std::string_view line) {
    return addressWidth(line) >= kFlatAddressEnd || parseFrame(line)->namesLibrary;
}

/// Whether it is more than a table's wide column of numbers. An address that happens to have no
/// letters needs a function's name after it.
bool namesCode(const ScriptFrame& frame) {
    constexpr std::uint64_t kLowestCode = 0x1000;
    constexpr std::size_t kLongestUnit = 2; // As in "kB".
    return frame.namesLibrary ||
           (frame.address >= kLowestCode &&
            (fmt::format("{:x}", frame.address).find_first_of("abcdef") != std::string::npos ||
             (frame.symbol.size() > kLongestUnit &&
              frame.symbol.find_first_of("0123456789") != 0)));
}

/// Whether this one line shows that the file is perf's.
bool isSureHeader(const SampleHeader& header) {
    const bool hasIds = header.tid || header.cpu;
    const bool hasLibrary = header.frame && header.frame->namesLibrary;
    if (header.timeNs && !header.event.empty())
        return hasIds || header.period || header.hasAddressColumn;
    if (header.timeNs && hasIds && header.period)
        return !header.frame || header.hasAddressColumn || hasLibrary;
    return header.isUnmistakable() && hasLibrary;
}

/// Counts what the lines of a file's head look like.
class Survey {
public:
    void addLine(std::string_view line, bool afterBlank) {
        if (isFrameLine(line)) {
            addFrame(line, afterBlank);
            return;
        }
        awaitsFrames_.reset();
        if (isSideBandRecord(line)) {
            hasSideBandRecords_ = true;
            return;
        }
        const auto header = parseHeader(line);
        if (isSourceLine(line, header))
            return;
        const Columns columns{header.columns(), header.isUnmistakable(), header.period.has_value(),
                              parseHeader(line, UnpaddedNumber::ThreadId).period.has_value()};
        const bool mayBeName =
            header.thread.size() <= kLongestBareName && !header.thread.ends_with(':');
        if (isSureHeader(header)) {
            addHeader(columns);
            hasSureHeader_ = true;
        } else if (header.hasAddressColumn && mayBeName && namesCode(*header.frame)) {
            ++flatLines_;
            ++byColumns_[columns.bits];
        } else {
            ++otherLines_;
            if (header.isUnmistakable() || (afterBlank && mayBeName))
                awaitsFrames_ = columns;
        }
    }

    std::optional<Layout> layout() const {
        Layout result{.tabsBeforeFrames = tabs_};
        const bool isMostlyOther = otherLines_ >= flatLines_ + sureFrames_ + headers_;
        // A title above bare frames looks like the header of a sample that has all of them.
        const bool hasTitle = headers_ == 1 && !hasUnmistakable_ && sureFrames_ > 1 &&
                              (bareCallGraphs_ > 0 || (allAtFlatWidth_ && !tabs_));
        if (!hasTitle && (hasSureHeader_ || (headers_ + flatLines_ > 0 && !isMostlyOther))) {
            result.columns = std::ranges::max_element(byColumns_, {}, [](const auto& entry) {
                                 return std::pair(entry.second, std::popcount(entry.first));
                             })->first;
            if (someLackPeriods_ && !someHaveSurePeriods_)
                result.unpadded = UnpaddedNumber::ThreadId;
            return result;
        }
        if (isMostlyOther || !framesNameCode_) // Records of mappings may fill the whole head.
            return hasSideBandRecords_ && otherLines_ == 0 ? std::optional(result) : std::nullopt;
        result.form =
            tabs_ || !allAtFlatWidth_ ? Layout::Form::BareCallGraphs : Layout::Form::BareFrames;
        return result;
    }

private:
    struct Columns {
        unsigned bits;
        bool areUnmistakable;
        bool mayHavePeriod;
        bool surelyHavePeriod;
    };

    void addFrame(std::string_view line, bool afterBlank) {
        tabs_ |= line.starts_with('\t');
        const auto above = std::exchange(awaitsFrames_, std::nullopt);
        const bool isSure = isSureFrame(line);
        const bool belongs =
            above && (isSure || (above->areUnmistakable && line.starts_with('\t')));
        bareCallGraphs_ += afterBlank && !belongs ? 1 : 0;
        if (belongs) {
            --otherLines_;
            addHeader(*above);
            hasSureHeader_ |= parseFrame(line)->namesLibrary;
        }
        if (!isSure) {
            otherLines_ += headers_ == 0 ? 1 : 0;
            return;
        }
        ++sureFrames_;
        framesNameCode_ |= namesCode(*parseFrame(line));
        allAtFlatWidth_ &= addressWidth(line) == kFlatAddressEnd;
    }

    void addHeader(const Columns& columns) {
        ++headers_;
        ++byColumns_[columns.bits];
        hasUnmistakable_ |= columns.areUnmistakable;
        someLackPeriods_ |= !columns.mayHavePeriod;
        someHaveSurePeriods_ |= columns.surelyHavePeriod;
    }

    std::map<unsigned, std::size_t> byColumns_;
    /// The last line's columns; that line was a header if a frame comes next.
    std::optional<Columns> awaitsFrames_;
    std::size_t headers_ = 0;
    std::size_t flatLines_ = 0; ///< With an address, but too few other columns to be sure.
    std::size_t sureFrames_ = 0;
    std::size_t bareCallGraphs_ = 0;
    std::size_t otherLines_ = 0;
    bool hasUnmistakable_ = false;
    bool hasSureHeader_ = false;
    bool hasSideBandRecords_ = false;
    bool tabs_ = false;
    bool allAtFlatWidth_ = true;
    bool framesNameCode_ = false;
    bool someLackPeriods_ = false;
    bool someHaveSurePeriods_ = false;
};

} // namespace

bool Layout::isHeader(const SampleHeader& header) const {
    if (form != Form::Headers)
        return false;
    if (header.isUnmistakable())
        return true;
    // A thread may have no name, and then its sample lacks that one column.
    auto named = header;
    named.thread = "thread";
    const bool hasOtherColumns = named.columns() != SampleHeader{.thread = "thread"}.columns();
    return (header.columns() == columns || (hasOtherColumns && named.columns() == columns)) &&
           (hasOtherColumns || header.thread.size() <= kLongestBareName);
}

std::optional<Layout> inferLayout(std::string_view head) {
    // Enough for a deep call graph, or for a page of warnings before the first sample.
    constexpr int kLinesToSurvey = 1000;
    Input input(memorySource(wholeLines(head)));
    ScriptLines lines(input);
    Survey survey;
    for (int count = 0; count < kLinesToSurvey; ++count) {
        const auto line = lines.next();
        if (!line)
            break;
        survey.addLine(*line, lines.afterBlank());
    }
    return survey.layout();
}

} // namespace spanfire::formats::perf_script
