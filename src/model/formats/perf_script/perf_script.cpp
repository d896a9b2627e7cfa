#include "model/formats/perf_script/perf_script.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/data/core_event.h"
#include "model/formats/io/building.h"
#include "model/formats/io/limits.h"
#include "model/formats/perf_script/layout.h"
#include "model/formats/perf_script/script_lines.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace spanfire::formats::perf_script {
namespace {

using namespace data;

/// Source lines, and columns such as `phys_addr` that follow a call graph.
bool isDetail(std::string_view line) {
    return line.starts_with("\t\t") || line.starts_with("\t IPC:") ||
           (line.starts_with(' ') && (!line.starts_with("     ") || addressWidth(line) > 0));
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
    explicit ScriptReader(const Layout& layout) : layout_(layout) {}

    /// Whether the line was understood.
    bool addLine(std::string_view line, bool afterBlank) {
        if (layout_.form == Layout::Form::BareCallGraphs && afterBlank)
            endSample();
        if (line.starts_with('\t') && addFrame(line))
            return true;
        if (isSideBandRecord(line)) {
            endSample();
            return true;
        }
        const auto header = parseHeader(line, layout_.unpadded);
        const bool isBareSample = layout_.form == Layout::Form::BareFrames && isFrameLine(line);
        if (!isBareSample && isFrame(line, header)) {
            addFrame(line);
        } else if (isBareSample || (layout_.isHeader(header) && !isSourceLine(line, header))) {
            startSample(header);
        } else if (!isDetail(line)) {
            // The line may be an unreadable header, whose frames must not join the previous sample.
            if (afterBlank)
                endSample();
            return false;
        }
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
        std::erase_if(profiles_,
                      [](const auto& entry) { return entry.second.samples.size() == 0; });
        const auto quantities = joinKindsOfCore();
        Batch batch;
        for (auto& [event, profile] : profiles_) {
            // Counts of different events must not add up, and without periods they say nothing new.
            if (quantities > 1 || !hasPeriods_) {
                profile.types.erase(profile.types.begin());
                profile.samples.values.erase(profile.samples.values.begin());
            }
            profile.timeNs = time_.empty() ? 0 : time_.firstNs;
            profile.durationNs = time_.lengthNs();
            batch.profiles.push_back(std::move(profile));
        }
        if (orphans_ > 0)
            context.warn(
                fmt::format("{} frames without a sample's header were left out", orphans_));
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

    bool isFrame(std::string_view line, const SampleHeader& header) const {
        // Where frames have tabs, a bare number after them is a column such as `phys_addr`.
        if (layout_.tabsBeforeFrames)
            return isFrameLine(line) && parseFrame(line)->namesLibrary;
        return isFrameLine(line) ||
               (sample_ && line.starts_with(' ') && addressWidth(line) > 0 &&
                !parseFrame(line)->symbol.empty() && !layout_.isHeader(header));
    }

    /// A hybrid CPU has an event for each kind of core. Each event's profile also gets their
    /// combined type, which comes last and so is the default. Returns how many distinct quantities
    /// remain.
    std::size_t joinKindsOfCore() {
        std::map<std::string, std::multimap<std::string_view, Profile*>> byQuantity;
        for (auto& [event, profile] : profiles_)
            if (const auto parsed = data::parseCoreEvent(event))
                byQuantity[parsed->quantity].emplace(parsed->cores, &profile);
        auto quantities = profiles_.size();
        for (const auto& entry : byQuantity) {
            const auto& quantity = entry.first;
            const auto& parts = entry.second;
            const auto repeats = [&](const auto& part) { return parts.count(part.first) > 1; };
            if (parts.size() < 2 || profiles_.contains(quantity) ||
                std::ranges::any_of(parts, repeats))
                continue;
            for (const auto& [cores, profile] : parts) {
                profile->types.push_back({builder_.intern(quantity), profile->types.back().unit});
                profile->samples.values.push_back(profile->samples.values.back());
            }
            quantities -= parts.size() - 1;
        }
        return quantities;
    }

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
        endSample();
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
        if (header.frame)
            sample_->ownFrame = location(*header.frame);
    }

    bool addFrame(std::string_view line) {
        auto known = locations_.find(absl::string_view(line.data(), line.size()));
        if (known == locations_.end()) {
            const auto frame = parseFrame(line);
            if (!frame)
                return false;
            known = locations_.emplace(line, location(*frame)).first;
        }
        if (!sample_ && layout_.form == Layout::Form::BareCallGraphs)
            startSample({});
        if (sample_)
            frames_.push_back(known->second);
        else if (!profiles_.empty()) // Before the first header, they are what `tail` left.
            ++orphans_;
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

    Layout layout_;
    DictionaryBuilder builder_;
    std::map<std::string, Profile, std::less<>> profiles_;   ///< By event.
    absl::flat_hash_map<std::string, LocationId> locations_; ///< By the whole line.
    std::optional<OpenSample> sample_;
    std::vector<LocationId> frames_;
    TimeRange time_;
    std::uint64_t orphans_ = 0;
    bool hasPeriods_ = false;
    bool namesLibraries_ = false;
};

} // namespace

bool recognize(std::string_view head) {
    return inferLayout(head).has_value();
}

void read(Input& input, ReadContext& context) {
    const auto layout = inferLayout(input.peek(kHeadBytes).substr(0, kHeadBytes));
    if (!layout)
        malformed("not the output of perf script");
    ScriptReader reader(*layout);
    ScriptLines lines(input, [&](std::string_view message) {
        constexpr std::size_t kLongestMessage = 200;
        context.warn("perf said: " + printable(message.substr(0, kLongestMessage)));
    });
    const auto& source = lines.source();
    while (const auto line = lines.next()) {
        if (source.unterminated() && reader.looksCut(*line)) {
            if (line->starts_with('\t'))
                reader.dropSample();
            context.warn(
                fmt::format("line {} is cut short; its sample was left out", source.number()));
            break;
        }
        context.record("line", source.number(), [&] {
            if (!reader.addLine(*line, lines.afterBlank()))
                context.warn(fmt::format("line {} is no sample or frame, and was skipped: {}",
                                         source.number(), excerpt(trim(*line))));
        });
    }
    source.warnOfStrayBytes(context);
    reader.finish(context);
}

} // namespace spanfire::formats::perf_script
