#include "model/formats/perf_script/perf_script.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/building.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/lines.h"
#include "model/formats/perf_script/script_line.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace spanfire::formats::perf_script {
namespace {

using namespace data;

bool isIndented(std::string_view line) {
    return line.starts_with('\t') || line.starts_with(' ');
}

bool hasTimeAndThread(const SampleHeader& header) {
    return header.timeNs && (header.tid || header.cpu || !header.event.empty());
}

std::string_view frameTypeOf(const ScriptFrame& frame) {
    constexpr std::uint64_t kKernelSpace = 0xffff'0000'0000'0000;
    if (frame.library.starts_with("[kernel") || frame.address >= kKernelSpace)
        return "kernel";
    // Runtimes list their compiled code in /tmp/perf-PID.map, without saying who they are.
    if (frame.library.ends_with(".map") || baseName(frame.library).starts_with("jitted-"))
        return "jit";
    return frame.library.empty() ? "" : "native";
}

class ScriptReader {
public:
    /// Whether the line was of use.
    bool addLine(std::string_view line) {
        // perf indents frames with a tab, and pads the headers of a flat recording with spaces.
        if (line.starts_with('\t') && addFrame(line))
            return true;
        const auto header = parseHeader(line);
        if (!hasTimeAndThread(header) && sample_) {
            const auto frame = parseFrame(line);
            if (frame && (isIndented(line) || frame->namesLibrary))
                return addFrame(line);
            // Source lines, registers and the like follow their sample, indented.
            if (isIndented(line))
                return true;
        }
        if (!header.timeNs && !header.tid && header.event.empty())
            return false;
        endSample();
        if (!header.event.starts_with("PERF_RECORD_") && !header.rest.starts_with("PERF_RECORD_"))
            startSample(header);
        return true;
    }

    void endSample() {
        if (!sample_)
            return;
        if (frames_.empty() && sample_->ownFrame != LocationId{})
            frames_.push_back(sample_->ownFrame);
        sample_->row.stack = builder_.stack(frames_);
        addRow(*sample_->profile, sample_->row, {1, sample_->weight});
        dropSample();
    }

    void dropSample() {
        sample_.reset();
        frames_.clear();
    }

    /// Whether a file's last line, which has no line end, lacks what the other frames have.
    bool looksCut(std::string_view line) const { return namesLibraries_ && !line.ends_with(')'); }

    void finish(ReadContext& context) {
        endSample();
        Batch batch;
        for (auto& [event, profile] : profiles_) {
            if (profile.samples.size() == 0)
                continue;
            // Counts of different events must not add up, and without periods they say nothing new.
            if (profiles_.size() > 1 || !hasPeriods_) {
                profile.types.erase(profile.types.begin());
                profile.samples.values.erase(profile.samples.values.begin());
            }
            profile.timeNs = time_.empty() ? 0 : time_.firstNs;
            profile.durationNs = time_.lengthNs();
            batch.profiles.push_back(std::move(profile));
        }
        batch.dictionary = builder_.dictionary();
        if (!batch.profiles.empty())
            context.emit("perf-script", std::move(batch));
    }

private:
    struct OpenSample {
        Profile* profile;
        Row row;
        std::int64_t weight;
        LocationId ownFrame{};
    };

    Profile& profileOf(const SampleHeader& header) {
        const auto event = !header.event.empty() ? header.event
                           : header.period       ? "events"
                                                 : "samples";
        if (const auto known = profiles_.find(event); known != profiles_.end())
            return known->second;
        if (profiles_.size() == kMaxSampleTypes)
            refuse(Errc::TooLarge, "more events than the limit of {}", kMaxSampleTypes);
        const bool isClock = event.starts_with("cpu-clock") || event.starts_with("task-clock");
        const TypeName weight{event, isClock && header.period ? "nanoseconds" : "count"};
        return profiles_[std::string(event)] = newProfile(builder_, {{"samples", "count"}, weight});
    }

    void startSample(const SampleHeader& header) {
        std::vector<Attribute> attributes;
        if (header.cpu)
            attributes.push_back(numberAttribute(builder_, "cpu.logical_number", *header.cpu));
        if (header.pid)
            attributes.push_back(numberAttribute(builder_, "process.pid", *header.pid));
        if (header.tid)
            attributes.push_back(numberAttribute(builder_, "thread.id", *header.tid));
        if (!header.thread.empty())
            attributes.push_back(builder_.attribute("thread.name", header.thread));
        if (header.timeNs)
            time_.include(*header.timeNs);
        hasPeriods_ |= header.period.has_value();
        sample_ = {
            &profileOf(header),
            {.attributes = builder_.attributes(attributes), .timeNs = header.timeNs.value_or(0)},
            header.period.value_or(1)};
        if (const auto frame = parseFrame(header.rest))
            sample_->ownFrame = location(*frame);
    }

    bool addFrame(std::string_view line) {
        auto known = locations_.find(absl::string_view(line.data(), line.size()));
        if (known == locations_.end()) {
            const auto frame = parseFrame(line);
            if (!frame)
                return false;
            known = locations_.emplace(line, location(*frame)).first;
        }
        // Frames without a header are the rest of a sample whose start was cut off.
        if (sample_)
            frames_.push_back(known->second);
        return true;
    }

    LocationId location(const ScriptFrame& frame) {
        namesLibraries_ |= frame.namesLibrary;
        Location result;
        if (!frame.symbol.empty())
            result = builder_.dictionary()[builder_.frame(frame.symbol)];
        result.address = frame.address;
        result.mapping = builder_.intern(Mapping{.file = builder_.intern(frame.library)});
        return withFrameType(builder_, result, frameTypeOf(frame));
    }

    DictionaryBuilder builder_;
    std::map<std::string, Profile, std::less<>> profiles_;   ///< By event.
    absl::flat_hash_map<std::string, LocationId> locations_; ///< By the whole line.
    std::optional<OpenSample> sample_;
    std::vector<LocationId> frames_;
    TimeRange time_;
    bool hasPeriods_ = false;
    bool namesLibraries_ = false;
};

} // namespace

bool recognize(std::string_view head) {
    if (looksBinary(head))
        return false;
    // Warnings that perf wrote to the same file may come first.
    const auto lines = firstLines(head, 20);
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const auto header = parseHeader(lines[at]);
        if (header.timeNs && !header.event.empty() && (header.tid || header.cpu))
            return true;
        const bool frameFollows =
            at + 1 < lines.size() && lines[at + 1].starts_with('\t') && parseFrame(lines[at + 1]);
        if (frameFollows && !lines[at].starts_with('\t') &&
            (header.timeNs || header.tid || !header.event.empty()))
            return true;
    }
    return false;
}

void read(Input& input, ReadContext& context) {
    ScriptReader reader;
    Lines lines(input);
    while (const auto line = lines.next()) {
        if (line->empty() || (line->starts_with('#') && !parseHeader(*line).timeNs))
            continue;
        if (lines.unterminated() && reader.looksCut(*line)) {
            if (line->starts_with('\t'))
                reader.dropSample();
            context.warn(
                fmt::format("line {} is cut short; its sample was left out", lines.number()));
            break;
        }
        context.record("line", lines.number(), [&] {
            if (!reader.addLine(*line))
                malformed("expected a sample's header or a frame, found {}", excerpt(trim(*line)));
        });
    }
    reader.finish(context);
}

} // namespace spanfire::formats::perf_script
