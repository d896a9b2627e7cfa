#include "model/base/text.h"
#include "model/base/units.h"
#include "model/formats/pprof_legacy/address_profile.h"
#include "model/formats/pprof_legacy/pprof_legacy.h"

#include <algorithm>
#include <cmath>

namespace spanfire::formats::pprof_legacy {
namespace {

enum class TextKind : std::uint8_t { Heap, Jemalloc, JavaHeap, Contention, Count };

constexpr std::string_view kCountMark = " profile: total ";

std::optional<TextKind> kindOfHeader(std::string_view line) {
    line = trim(line);
    if (line.starts_with("heap profile:") && line.find('@') != line.npos)
        return TextKind::Heap;
    if (line.starts_with("heap_v2/"))
        return TextKind::Jemalloc;
    if (line.starts_with("--- heapz "))
        return TextKind::JavaHeap;
    if (line.starts_with("--- contention") || line.starts_with("--- mutex:"))
        return TextKind::Contention;
    if (const auto mark = line.find(kCountMark); mark != line.npos && line.find(' ') == mark)
        return TextKind::Count;
    return std::nullopt;
}

/// The numbers in text such as "1: 288 [2: 296]".
std::vector<std::int64_t> numbersIn(std::string_view text, std::size_t expected) {
    constexpr std::string_view kBetween = " \t:[]";
    std::vector<std::int64_t> numbers;
    for (auto at = text.find_first_not_of(kBetween); at != text.npos;) {
        const auto word = text.substr(at, text.find_first_of(kBetween, at) - at);
        const auto number = parseInt<std::int64_t>(word);
        if (!number)
            malformed("expected a whole number, found {}", excerpt(word));
        numbers.push_back(*number);
        at = text.find_first_not_of(kBetween, at + word.size());
    }
    if (numbers.size() != expected)
        malformed("expected {} numbers, found {}", expected, numbers.size());
    return numbers;
}

/// Each record is truncated, as by pprof, so that the totals agree with its.
std::int64_t truncated(double value) {
    return checkedRound(std::trunc(value));
}

class TextReader {
public:
    explicit TextReader(std::string_view header) {
        const auto kind = kindOfHeader(header);
        if (!kind)
            malformed("not the header of a legacy pprof profile");
        kind_ = *kind;
        if (kind_ == TextKind::Contention) {
            setTypes({{"contentions", "count"}, {"delay", "nanoseconds"}});
            out_.setPeriod({"contentions", "count"}, 1);
            isGoMutex_ = header.starts_with("--- mutex:");
        } else if (kind_ == TextKind::Count) {
            const auto type = header.substr(0, header.find(kCountMark));
            setTypes({{type, "count"}});
            out_.setPeriod({type, "count"}, 1);
        } else if (kind_ == TextKind::JavaHeap) {
            constexpr std::int64_t kJavaRateBytes = 512 << 10;
            setTypes({{"inuse_objects", "count"}, {"inuse_space", "bytes"}});
            out_.setPeriod({"space", "bytes"}, kJavaRateBytes);
            isJava_ = true;
        } else {
            readHeapHeader(header);
        }
    }

    bool isSetting(std::string_view line) const {
        return (kind_ == TextKind::Contention || isJava_) && !hasSamples() &&
               line.find('=') != line.npos;
    }

    bool endsSamples(std::string_view line) const {
        return line.starts_with("---") || line == "MAPPED_LIBRARIES:" ||
               (isJava_ && line.starts_with("0x"));
    }

    void addLine(std::string_view line) {
        const auto at = line.find('@');
        if (line.starts_with('#'))
            addNamedFrame(line.substr(1));
        else if (at != line.npos)
            addSample(line.substr(0, at), line.substr(at + 1));
        else if (kind_ == TextKind::Jemalloc && line.starts_with('t'))
            addThreadTotals(line);
        else if (isSetting(line))
            addSetting(trim(line.substr(0, line.find('='))), line.substr(line.find('=') + 1));
        else
            malformed("expected counts, '@' and addresses, found {}", excerpt(line));
    }

    /// The names or counts that follow a bad line must not go to the sample before it.
    void skipSample() { inSample_ = false; }
    bool hasSamples() const { return !out_.samples.empty(); }

    /// `lastLine` is the one that ended the samples.
    void finish(std::string_view lastLine, Lines& lines, ReadContext& context) {
        if (kind_ == TextKind::Contention)
            scaleContentions();
        if (isJava_)
            out_.finishJava(lastLine, lines, context);
        else
            out_.finish(lines, context);
    }

private:
    void setTypes(std::initializer_list<TypeName> types) {
        out_.profile = newProfile(out_.builder, types);
    }

    /// "heap profile: 13: 1595680 [47: 2584596] @ heap/1048576", or only its last word.
    void readHeapHeader(std::string_view header) {
        const auto at = header.find('@');
        const auto source = trim(header.substr(at + 1));
        const auto slash = source.find('/');
        auto rate = slash == source.npos ? 1 : numbersIn(source.substr(slash + 1), 1)[0];
        // Go states twice its rate.
        rate /= source.starts_with("heap/") ? 2 : 1;
        if (kind_ == TextKind::Heap) {
            const auto counts = header.substr(0, at).substr(header.find(':') + 1);
            const auto n = numbersIn(counts, 4);
            hasAllocations_ = (n[2] != n[0] && n[2] != 0) || (n[3] != n[1] && n[3] != 0);
        }
        if (hasAllocations_)
            setTypes({{"alloc_objects", "count"},
                      {"alloc_space", "bytes"},
                      {"inuse_objects", "count"},
                      {"inuse_space", "bytes"}});
        else
            setTypes({{"inuse_objects", "count"}, {"inuse_space", "bytes"}});
        out_.setPeriod({"space", "bytes"}, rate);
    }

    void addSetting(std::string_view key, std::string_view value) {
        if (key == "cycles/second")
            cyclesPerSecond_ = static_cast<double>(numbersIn(value, 1)[0]);
        else if (key == "sampling period")
            out_.profile.period = numbersIn(value, 1)[0];
        else if (key == "ms since reset")
            out_.profile.durationNs = checkedProduct(numbersIn(value, 1)[0], 1'000'000);
        else if (key == "format" && trim(value) == "java")
            isJava_ = true;
        else if (const auto unitNs = nanosecondsPer(trim(value)); key == "resolution" && unitNs)
            cyclesPerSecond_ = 1e9 / static_cast<double>(*unitNs);
        else if (key != "discarded samples" && !(key == "resolution" && trim(value) == "bytes"))
            malformed("unknown setting {}", excerpt(key));
    }

    void addSample(std::string_view counts, std::string_view addresses) {
        AddressProfile::Sample sample;
        for (auto word = takeWord(addresses); !word.empty(); word = takeWord(addresses)) {
            const auto address = parseHex(word);
            if (!address)
                malformed("expected an address, found {}", excerpt(word));
            // From the return address into the call.
            sample.addresses.push_back(isJava_ ? *address : *address - 1);
        }
        if (kind_ == TextKind::Heap)
            setHeapValues(numbersIn(counts, 4), sample);
        else if (kind_ == TextKind::JavaHeap)
            setHeapValues({numbersIn(counts, 2)[1], numbersIn(counts, 2)[0]}, sample);
        else if (kind_ == TextKind::Contention)
            std::ranges::reverse_copy(numbersIn(counts, 2), sample.values.begin());
        else if (kind_ == TextKind::Count)
            sample.values[0] = numbersIn(counts, 1)[0];
        out_.samples.push_back(std::move(sample));
        inSample_ = true;
    }

    /// jemalloc gives a stack's counts after it: for all threads, and then for each.
    void addThreadTotals(std::string_view line) {
        if (line.starts_with("t*:") && inSample_)
            setHeapValues(numbersIn(line.substr(3), 4), out_.samples.back());
    }

    /// An object of s bytes is sampled with the probability 1 - exp(-s / rate).
    void setHeapValues(const std::vector<std::int64_t>& n, AddressProfile::Sample& sample) {
        auto* value = sample.values.data();
        for (const std::size_t at : {2U, 0U}) {
            if (at == 2 && !hasAllocations_)
                continue;
            const auto count = static_cast<double>(n[at]);
            const auto size = static_cast<double>(n[at + 1]);
            const auto rate = static_cast<double>(out_.profile.period);
            const bool sampled = rate > 1 && count != 0 && size != 0;
            const double scale = sampled ? 1 / (1 - std::exp(-size / count / rate)) : 1;
            *value++ = sampled ? truncated(count * scale) : n[at];
            *value++ = sampled ? truncated(size * scale) : n[at + 1];
            if (n[at] > 0) {
                auto label = numberAttribute(out_.builder, "bytes", n[at + 1] / n[at]);
                sample.attributes = out_.builder.attributes({&label, 1});
            }
        }
    }

    /// Today's Go multiplies each event by the sampling period as it records it, and still prints
    /// the period. Older releases left that to the reader. Only the numbers tell them apart.
    bool isScaledAlready(std::int64_t period) const {
        const auto multiples = std::ranges::count_if(out_.samples, [&](const auto& sample) {
            return sample.values[0] % period == 0 && sample.values[1] % period == 0;
        });
        return isGoMutex_ && 2 * multiples > std::ssize(out_.samples);
    }

    /// From sampled counts and cycles to all contentions and their time.
    void scaleContentions() {
        const auto period = std::max<std::int64_t>(out_.profile.period, 1);
        const auto scale = isScaledAlready(period) ? 1 : period;
        const double cyclesPerNs = cyclesPerSecond_ / 1e9;
        for (auto& sample : out_.samples) {
            auto& values = sample.values;
            values[0] = checkedProduct(values[0], scale);
            if (isJava_ && cyclesPerNs > 0)
                values[1] =
                    checkedProduct(checkedProduct(values[1], scale), checkedRound(1 / cyclesPerNs));
            else if (cyclesPerNs > 0)
                values[1] = truncated(static_cast<double>(values[1]) * static_cast<double>(scale) /
                                      cyclesPerNs);
        }
    }

    /// Go follows a stack with "#\t0x4a9dc0\tmain.work+0x1c\t/src/main.go:12" for each frame.
    void addNamedFrame(std::string_view text) {
        const auto first = takeWord(text);
        const auto address = first.starts_with("0x") ? parseHex(first) : std::nullopt;
        text = trim(text);
        const auto offset = text.find("+0x");
        if (!address || !inSample_)
            return;
        data::Location location;
        if (offset != text.npos) {
            auto place = text.substr(offset);
            takeWord(place);
            place = trim(place);
            const auto colon = place.rfind(':');
            location = out_.builder.dictionary()[out_.builder.frame(
                text.substr(0, offset), place.substr(0, colon),
                parseInt<int>(place.substr(colon + 1)).value_or(0))];
        }
        location.address = *address;
        out_.samples.back().named.push_back(out_.builder.intern(location));
    }

    AddressProfile out_;
    TextKind kind_ = TextKind::Count;
    bool hasAllocations_ = false;
    bool isGoMutex_ = false;
    bool isJava_ = false;
    bool inSample_ = false;
    double cyclesPerSecond_ = 0;
};

} // namespace

bool recognizeText(std::string_view head) {
    const auto lines = firstLines(head, 1);
    return !lines.empty() && kindOfHeader(lines[0]);
}

void readText(Input& input, ReadContext& context) {
    Lines lines(input);
    std::optional<TextReader> reader;
    bool hasBadLines = false;
    std::string lastLine;
    while (const auto next = lines.next()) {
        const auto line = trim(*next);
        if (line.empty() || (!reader && line.starts_with('#')))
            continue;
        if (reader && reader->endsSamples(line)) {
            lastLine = line;
            break;
        }
        // The header and the settings decide what every sample means, so they must be sound.
        if (!reader) {
            at("line", lines.number(), [&] { reader.emplace(line); });
        } else if (reader->isSetting(line)) {
            at("line", lines.number(), [&] { reader->addLine(line); });
        } else if (!context.record("line", lines.number(), [&] { reader->addLine(line); })) {
            reader->skipSample();
            hasBadLines = true;
        }
    }
    lines.warnOfStrayBytes(context);
    if (reader && (reader->hasSamples() || !hasBadLines))
        reader->finish(lastLine, lines, context);
}

} // namespace spanfire::formats::pprof_legacy
