#include "model/formats/jfr/jfr.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/building.h"
#include "model/formats/jfr/constants.h"
#include "model/formats/jfr/overlap.h"
#include "model/formats/pprof/sample_labels.h"

#include <algorithm>

namespace spanfire::formats::jfr {
namespace {

using namespace data;

/// Events of one measure make one profile. They are in order of preference for showing.
enum class Measure : std::uint8_t {
    Cpu,
    Wall,
    Counter, ///< async-profiler sampling a hardware counter or a function.
    Allocation,
    SampledAllocation,
    Lock,
    Park,
    Live,
    Malloc,
    InNative,
    Execution, ///< The JDK's older sampler, where its CPU-time sampler ran too.
};

/// A count of events, and what they amount to.
std::array<TypeName, 2> typesOf(Measure measure) {
    constexpr std::array<TypeName, 2> kTypes[] = {
        {{{"samples", "count"}, {"cpu", "nanoseconds"}}},
        {{{"wall_samples", "count"}, {"wall", "nanoseconds"}}},
        {{{"event_samples", "count"}, {}}},
        {{{"alloc_samples", "count"}, {"alloc_space", "bytes"}}},
        {{{"alloc_samples", "count"}, {"alloc_space", "bytes"}}},
        {{{"contentions", "count"}, {"delay", "nanoseconds"}}},
        {{{"parks", "count"}, {"park_time", "nanoseconds"}}},
        {{{"live_samples", "count"}, {"live_space", "bytes"}}},
        {{{"malloc_samples", "count"}, {"malloc_space", "bytes"}}},
        {{{"native_samples", "count"}, {}}},
        {{{"execution_samples", "count"}, {"execution_time", "nanoseconds"}}}};
    return kTypes[static_cast<std::size_t>(measure)];
}

std::optional<Measure> measureOf(std::string_view event) {
    using enum Measure;
    constexpr std::pair<std::string_view, Measure> kEvents[] = {
        {"jdk.ExecutionSample", Cpu},
        {"jdk.CPUTimeSample", Cpu},
        {"datadog.ExecutionSample", Cpu},
        {"profiler.WallClockSample", Wall},
        {"datadog.MethodSample", Wall},
        {"jdk.ObjectAllocationInNewTLAB", Allocation},
        {"jdk.ObjectAllocationOutsideTLAB", Allocation},
        {"jdk.ObjectAllocationSample", SampledAllocation},
        {"datadog.ObjectSample", SampledAllocation},
        {"jdk.JavaMonitorEnter", Lock},
        {"profiler.NativeLock", Lock},
        {"jdk.ThreadPark", Park},
        {"profiler.LiveObject", Live},
        {"profiler.Malloc", Malloc},
        {"jdk.NativeMethodSample", InNative}};
    for (const auto& [name, measure] : kEvents)
        if (name == event)
            return measure;
    return std::nullopt;
}

/// Each recorder describes events of its own in every chunk. Datadog's agent adds others of its
/// events to the JDK's chunks.
Recorder recorderOf(const Chunk& chunk) {
    auto recorder = Recorder::Jdk;
    for (const auto& [id, type] : chunk.types()) {
        if (type.name.starts_with("datadog.") && measureOf(type.name))
            return Recorder::Datadog;
        if (type.name.starts_with("profiler."))
            recorder = Recorder::AsyncProfiler;
    }
    return recorder;
}

/// How a recorder samples. async-profiler says so only in its first chunk.
struct Sampling {
    std::string event; ///< async-profiler's; empty for the JDK.
    std::int64_t intervalNs = 0;
    std::optional<std::int64_t> wallNs;

    bool timesCpu() const {
        return event.empty() || event == "cpu" || event == "itimer" || event == "ctimer" ||
               event == "cpu-clock";
    }

    /// 0 if unknown. async-profiler writes 0 for its defaults.
    std::int64_t periodNs(Measure measure) const {
        constexpr std::int64_t kDefaultCpuNs = 10'000'000;
        constexpr std::int64_t kDefaultWallNs = 50'000'000;
        if (measure == Measure::Cpu || measure == Measure::Execution)
            return intervalNs > 0 || event.empty() ? intervalNs : kDefaultCpuNs;
        if (measure != Measure::Wall || (!wallNs && event != "wall"))
            return 0;
        if (wallNs.value_or(0) > 0)
            return *wallNs;
        return event == "wall" && intervalNs > 0 ? intervalNs : kDefaultWallNs;
    }
};

/// "20 ms", or plain nanoseconds.
std::int64_t settingNs(std::string text) {
    std::erase(text, ' ');
    return std::max<std::int64_t>(
        parseInt<std::int64_t>(text).value_or(parseDuration(text).value_or(0)), 0);
}

void readSetting(Chunk& chunk, Item event, Sampling& sampling) {
    const auto members = chunk.members(event);
    const auto name = chunk.text(members["name"]);
    const auto owner = chunk.types().find(static_cast<std::uint64_t>(chunk.integer(members["id"])));
    const auto measure =
        owner == chunk.types().end() ? std::nullopt : measureOf(owner->second.name);
    const auto value = chunk.text(members["value"]);
    const bool setsWall = (measure == Measure::Cpu && name == "wall") ||
                          (measure == Measure::Wall && name == "interval" && settingNs(value) > 0);
    if (name == "event")
        sampling.event = value;
    else if (setsWall)
        sampling.wallNs = settingNs(value);
    else if (measure == Measure::Cpu && (name == "interval" || name == "period"))
        sampling.intervalNs = settingNs(value);
}

class ChunkReader {
public:
    ChunkReader(Chunk& chunk, Sampling& sampling, const Contexts& contexts)
        : chunk_(chunk), sampling_(sampling), contexts_(contexts) {}

    Batch read() {
        chunk_.forEachEvent([&](Item event) { survey(event); });
        chunk_.forEachEvent([&](Item event) {
            if (const auto measure = measureOf(event.type->name))
                addEvent(*measure, event);
        });
        // The JDK can record the same allocations in both ways.
        if (profiles_.contains(Measure::Allocation))
            profiles_.erase(Measure::SampledAllocation);
        Batch batch{.dictionary = builder_.dictionary()};
        for (auto& [measure, profile] : profiles_) {
            if (std::ranges::count(profile.samples.values[1], 0) ==
                std::ssize(profile.samples.stack)) {
                profile.types.pop_back();
                profile.samples.values.pop_back();
            }
            pprof::applySampleLabels(batch.dictionary, profile);
            batch.profiles.push_back(std::move(profile));
        }
        if (lostSamples_ > 0)
            addWarning(batch, fmt::format("the JVM lost {} CPU-time samples, so cpu is too low",
                                          lostSamples_));
        return batch;
    }

private:
    /// Notes what must be known before the first sample is read.
    void survey(Item event) {
        const auto& name = event.type->name;
        if (name == "jdk.ActiveSetting")
            readSetting(chunk_, event, sampling_);
        else if (name == "jdk.CPUTimeSample")
            hasCpuTimeSamples_ = true;
        else if (name == "jdk.CPUTimeSamplesLost")
            lostSamples_ =
                checkedSum(lostSamples_, chunk_.integer(chunk_.members(event)["lostSamples"]));
        else if (name == "profiler.WallClockSample")
            wallSamples_ = checkedSum(wallSamples_, countOf(chunk_.members(event)));
    }

    /// One event may stand for several samples of a thread that did not move.
    std::int64_t countOf(const Members& members) {
        return std::max<std::int64_t>(
            chunk_.integer(members["samples"] ? members["samples"] : members["weight"]), 1);
    }

    Profile& profileOf(Measure measure) {
        const auto [entry, isNew] = profiles_.try_emplace(measure);
        auto& profile = entry->second;
        if (!isNew)
            return profile;
        profile = newProfile(builder_, typesOf(measure));
        if (measure != Measure::Live)
            for (auto& type : profile.types)
                type.temporality = Temporality::Delta;
        profile.timeNs = chunk_.startNs();
        profile.durationNs = chunk_.durationNs();
        profile.period = sampling_.periodNs(measure);
        if (profile.period > 0)
            profile.periodType = {profile.types[1].type, profile.types[1].unit};
        return profile;
    }

    /// async-profiler uses the JDK's event for whatever it samples. Where it samples both CPU and
    /// wall time, only the latter has a thread state.
    Measure executionMeasure(const Members& members) {
        const auto state = builder_.dictionary()[constants_.text(members["state"])];
        if (sampling_.event == "wall" || (sampling_.wallNs && state != "STATE_DEFAULT"))
            return Measure::Wall;
        if (hasCpuTimeSamples_)
            return Measure::Execution;
        return sampling_.timesCpu() ? Measure::Cpu : Measure::Counter;
    }

    std::int64_t amountOf(Measure measure, const Members& members, std::int64_t count) {
        const auto number = [&](std::string_view name) { return chunk_.integer(members[name]); };
        switch (measure) {
        case Measure::Cpu:
        case Measure::Wall:
        case Measure::Execution:
            return members["samplingPeriod"] ? chunk_.lengthNs(number("samplingPeriod"))
                                             : checkedProduct(count, sampling_.periodNs(measure));
        case Measure::Allocation: // An allocation stands for the whole buffer that it opened.
            return std::max(number("tlabSize"), number("allocationSize"));
        case Measure::SampledAllocation:
            return members["size"]
                       ? checkedRound(chunk_.real(members["size"]) * chunk_.real(members["weight"]))
                       : number("weight");
        case Measure::Lock:
        case Measure::Park:
            return chunk_.lengthNs(number("duration"));
        case Measure::Live:
            return number("allocationSize");
        case Measure::Malloc:
            return number("size");
        default:
            return 0;
        }
    }

    /// As the labels that the same vendors put on pprof samples.
    void addSpanLabels(const Members& members, std::vector<Attribute>& labels) {
        const auto bits = [&](std::string_view name) {
            return static_cast<std::uint64_t>(chunk_.integer(members[name]));
        };
        const auto span = bits("spanId");
        if (span != 0 && members["localRootSpanId"])
            labels.push_back(builder_.attribute("span id", std::to_string(span)));
        else if (span != 0)
            labels.push_back(builder_.attribute("span_id", toHex(SpanId{span})));
        if (const auto root = bits("localRootSpanId"); root != 0)
            labels.push_back(builder_.attribute("local root span id", std::to_string(root)));
        if (const TraceId trace{bits("traceIdHi"), bits("traceIdLo")}; trace)
            labels.push_back(builder_.attribute("trace_id", toHex(trace)));
    }

    AttributesId labelsOf(Measure measure, const Members& members) {
        auto labels = constants_.thread(members["sampledThread"] ? members["sampledThread"]
                                                                 : members["eventThread"]);
        const auto add = [&](std::string_view key, StringId text) {
            if (text != StringId{})
                labels.push_back({builder_.intern(key), Value::ofString(text)});
        };
        if (measure == Measure::Wall)
            add("thread.state", constants_.text(members["state"]));
        for (const auto* field : {"objectClass", "monitorClass", "parkedClass"})
            if (const auto type = members[field])
                add("class", constants_.className(type));
        addSpanLabels(members, labels);
        if (const auto context = contexts_.find(chunk_.integer(members["contextId"]));
            context != contexts_.end())
            for (const auto& [key, value] : context->second)
                labels.push_back(builder_.attribute(key, value));
        return builder_.attributes(labels);
    }

    void addEvent(Measure measure, Item event) {
        const auto members = chunk_.members(event);
        if (event.type->name == "jdk.ExecutionSample")
            measure = executionMeasure(members);
        const auto count = measure <= Measure::Wall ? countOf(members) : 1;
        const Row row{constants_.stack(members["stackTrace"]), labelsOf(measure, members),
                      chunk_.timeNs(chunk_.integer(members["startTime"]))};
        if (count > 1 && event.type->name == "profiler.WallClockSample")
            addBatchedSamples(row, members, count);
        else
            addRow(profileOf(measure), row, {count, amountOf(measure, members, count)});
    }

    /// async-profiler writes up to a thousand samples of a sleeping thread as one event, at the
    /// time of the first. Newer versions also say how much later the last one was.
    void addBatchedSamples(Row row, const Members& members, std::int64_t count) {
        // A few bytes can stand for very many samples. Past a budget, neighbours share a row.
        constexpr std::size_t kRowsPerByte = 16;
        constexpr std::size_t kMaxRows = 2'000'000;
        const auto budget =
            static_cast<std::int64_t>(std::min(kRowsPerByte * chunk_.sizeBytes(), kMaxRows));
        const auto perRow = wallSamples_ / budget + 1;
        const auto spanNs = chunk_.lengthNs(chunk_.integer(members["timeSpan"]));
        const double stepNs = spanNs > 0
                                  ? static_cast<double>(spanNs) / static_cast<double>(count - 1)
                                  : static_cast<double>(sampling_.periodNs(Measure::Wall));
        const auto firstNs = row.timeNs;
        for (std::int64_t done = 0; done < count;) {
            const auto samples = std::min(perRow, count - done);
            const auto middle = done + samples / 2;
            row.timeNs = checkedSum(firstNs, checkedRound(stepNs * static_cast<double>(middle)));
            addRow(profileOf(Measure::Wall), row,
                   {samples, amountOf(Measure::Wall, members, samples)});
            done += samples;
        }
    }

    Chunk& chunk_;
    Sampling& sampling_;
    const Contexts& contexts_;
    DictionaryBuilder builder_;
    Constants constants_{chunk_, builder_};
    std::map<Measure, Profile> profiles_;
    bool hasCpuTimeSamples_ = false;
    std::int64_t lostSamples_ = 0;
    std::int64_t wallSamples_ = 0; ///< In async-profiler's batches.
};

std::string_view takeChunk(Input& input) {
    const auto header = input.peek(Chunk::kHeaderBytes);
    return header.size() < Chunk::kHeaderBytes ? input.take(Chunk::kHeaderBytes, "its header")
                                               : input.take(Chunk::sizeOf(header), "it");
}

} // namespace

bool recognize(std::string_view head) {
    return head.starts_with(std::string_view("FLR\0", 4));
}

void read(Input& input, ReadContext& context) {
    readWithContexts(input, context, {});
}

void readWithContexts(Input& input, ReadContext& context, const Contexts& contexts) {
    std::map<Recorder, Sampling> samplings;
    OverlappingChunks chunks(context);
    try {
        for (std::uint64_t number = 1; !input.atEnd(); ++number) {
            const auto bytes = at("chunk", number, [&] { return takeChunk(input); });
            context.record("chunk", number, [&] {
                Chunk chunk(bytes);
                const auto recorder = recorderOf(chunk);
                auto batch = ChunkReader(chunk, samplings[recorder], contexts).read();
                if (!batch.profiles.empty())
                    chunks.add(recorder, std::move(batch));
            });
        }
    } catch (const Refusal&) {
        chunks.flush(); // The whole chunks of a cut file are kept.
        throw;
    }
    chunks.flush();
}

} // namespace spanfire::formats::jfr
