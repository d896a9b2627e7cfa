#include "model/formats/chrome_trace/chrome_trace.h"

#include "model/base/units.h"
#include "model/formats/chrome_trace/stack_frames.h"
#include "model/formats/cpuprofile/cpuprofile.h"
#include "model/formats/io/building.h"
#include "model/formats/io/tagged_spans.h"
#include "model/formats/timeline/timeline.h"

#include <absl/strings/str_join.h>

#include <algorithm>

namespace spanfire::formats::chrome_trace {
namespace {

using namespace data;
using timeline::idText;

std::int64_t asNs(Json microseconds) {
    return checkedScale(microseconds.real(), 1000);
}

Json eventsIn(Json root) {
    return root.is(Json::Kind::Array) ? root : root["traceEvents"];
}

/// What to add to every time. Some tools state the date at which their clock started. Others have
/// times before zero, which a workspace cannot hold.
std::int64_t clockOffsetNs(Json root) {
    const auto statedNs = root["beginningOfTime"] // clang
                              ? asNs(root["beginningOfTime"])
                              : root["baseTimeNanoseconds"] // PyTorch
                                    ? root["baseTimeNanoseconds"].amount()
                                    : root["viztracerMetadata"]["baseTimeNanoseconds"].amount();
    double earliest = 0;
    for (const auto event : eventsIn(root).items())
        if (const auto time = event["ts"];
            time.is(Json::Kind::Integer) || time.is(Json::Kind::Real))
            earliest = std::min(earliest, time.real());
    return std::max(statedNs, checkedScale(-earliest, 1000));
}

std::string_view nounOfUnread(char phase) {
    constexpr std::pair<std::string_view, std::string_view> kNouns[] = {{"C", "counter event"},
                                                                        {"stf", "flow event"},
                                                                        {"NOD", "object event"},
                                                                        {"vV", "memory dump"},
                                                                        {"P", "sample event"}};
    for (const auto& [phases, noun] : kNouns)
        if (phases.find(phase) != phases.npos)
            return noun;
    return "other event";
}

class TraceReader {
public:
    explicit TraceReader(Json root) : offsetNs_(clockOffsetNs(root)) {
        for (std::uint64_t number = 0; const auto event : eventsIn(root).items())
            readOrReject(batch_, "event", ++number, [&] { addEvent(event); });
        addCpuProfiles();
        addSamples(root);
    }

    Batch finish() {
        timeline_.finish();
        std::vector<std::string> counts;
        counts.reserve(unread_.size());
        for (const auto& [noun, count] : unread_)
            counts.push_back(countOf(count, noun));
        if (!counts.empty())
            batch_.warnings.push_back("not read: " + absl::StrJoin(counts, ", "));
        return std::move(batch_);
    }

private:
    /// V8 starts a profile with an event on the sampled thread. Its chunks come from another.
    struct CpuProfile {
        timeline::Thread* thread = nullptr;
        cpuprofile::Recording recording;
        std::int64_t ownStartNs = 0; ///< By V8's clock, which need not be the trace's.
        std::int64_t ownEndNs = 0;
        std::vector<std::pair<std::int64_t, cpuprofile::Chunk>> timedChunks;
    };

    timeline::Thread& threadOf(Json event) {
        const auto [known, isNew] =
            threads_.try_emplace(std::pair(idText(event["pid"]), idText(event["tid"])));
        if (isNew)
            known->second = &timeline_.addThread(known->first.first, known->first.second);
        return *known->second;
    }

    std::int64_t timeOf(Json event) const {
        const auto timeNs = checkedSum(asNs(event["ts"]), offsetNs_);
        if (!event["ts"] || timeNs < 0)
            invalidRecord("it has no valid time in ts");
        return timeNs;
    }

    StringId nameOf(Json event) { return builder_.intern(idText(event["name"])); }

    /// Chrome keeps most arguments in one called `data`, whose members become `data.KEY`.
    AttributesId attributesOf(Json event) {
        std::vector<Attribute> attributes;
        const auto addMembers = [&](Json object, std::string_view prefix) {
            const auto members = object.is(Json::Kind::Object) ? object.members() : Json::Range{};
            for (auto member = members.begin(); member != members.end(); ++member)
                if (!prefix.empty() || member.key() != "data" || !(*member).is(Json::Kind::Object))
                    attributes.push_back({builder_.intern(std::string(prefix).append(member.key())),
                                          plainValue(builder_, *member)});
        };
        addMembers(event["args"], "");
        addMembers(event["args"]["data"], "data.");
        if (const auto category = idText(event["cat"]); !category.empty())
            attributes.push_back(builder_.attribute("category", category));
        return builder_.attributes(attributes);
    }

    void addEvent(Json event) {
        if (event.members().empty()) // Spares a writer the care for its last comma.
            return;
        const auto phase = event["ph"].text();
        if (phase.size() != 1)
            invalidRecord("expected one letter in ph, found {}", excerpt(phase));
        switch (phase[0]) {
        case 'X':
            return addComplete(event);
        case 'B':
        case 'E':
            return addEdge(threadOf(event).track, event, phase == "B");
        case 'b':
        case 'e':
            return addEdge(asyncTrackOf(event, ""), event, phase == "b");
        case 'S':
        case 'F':
            return addEdge(asyncTrackOf(event, idText(event["name"])), event, phase == "S");
        case 'i':
        case 'I':
        case 'R':
        case 'n':
        case 'T':
        case 'p':
            return addInstant(event);
        case 'M':
            return addMetadata(event);
        default:
            if (phase != "P" || !addProfileEvent(event))
                ++unread_[nounOfUnread(phase[0])];
        }
    }

    void addComplete(Json event) {
        auto& thread = threadOf(event);
        timeline::Slice slice{timeOf(event), {}, nameOf(event), attributesOf(event), thread.number};
        // Chrome leaves the duration out, or writes -1, where the recording ended first.
        if (const auto duration = event["dur"]; duration && duration.real() >= 0)
            slice.endNs = checkedSum(slice.startNs, asNs(duration));
        thread.track.slices.push_back(slice);
    }

    void addEdge(timeline::Track& track, Json event, bool isBegin) {
        track.edges.push_back(
            {timeOf(event), nameOf(event), attributesOf(event), threadOf(event).number, isBegin});
    }

    timeline::Track& asyncTrackOf(Json event, std::string_view name) {
        const auto local = event["id2"]["local"];
        const auto id = local ? local : event["id2"] ? event["id2"]["global"] : event["id"];
        auto& track = asyncTracks_[fmt::format(
            "{}\n{}\n{}\n{}\n{}", idText(event["cat"]), idText(event["scope"]),
            local ? idText(event["pid"]) : "", idText(id), name)];
        if (!track)
            track = &timeline_.addAsyncTrack();
        return *track;
    }

    void addInstant(Json event) {
        const auto profile = event["args"]["data"]["cpuProfile"];
        if (!profile || idText(event["name"]) != "CpuProfile")
            return threadOf(event).instants.push_back(
                {timeOf(event), nameOf(event), attributesOf(event)});
        // Early releases of Chrome wrote a whole profile as one event.
        auto recording = cpuprofile::recordingOf(profile);
        recording.startNs = checkedSum(recording.startNs, offsetNs_);
        recording.endNs = checkedSum(recording.endNs, offsetNs_);
        wholeProfiles_.push_back({&threadOf(event), std::move(recording)});
    }

    void addMetadata(Json event) {
        const auto kind = event["name"].text();
        if (kind == "thread_name")
            threadOf(event).name = idText(event["args"]["name"]);
        else if (kind == "process_name")
            timeline_.nameProcess(idText(event["pid"]), idText(event["args"]["name"]));
    }

    bool addProfileEvent(Json event) {
        const auto name = event["name"].text();
        if (name != "Profile" && name != "ProfileChunk")
            return false;
        const auto timeNs = timeOf(event);
        const auto data = event["args"]["data"];
        auto& profile = chunkedProfiles_[{idText(event["pid"]), idText(event["id"])}];
        if (name == "Profile") {
            profile.thread = &threadOf(event);
            profile.recording.startNs = timeNs;
            profile.ownStartNs = asNs(data["startTime"]);
        } else {
            profile.timedChunks.push_back({timeNs, {data["cpuProfile"], data["timeDeltas"]}});
            profile.ownEndNs = std::max(profile.ownEndNs, asNs(data["endTime"]));
        }
        return true;
    }

    void addCpuProfiles() {
        for (auto& [key, profile] : chunkedProfiles_) {
            auto& chunks = profile.timedChunks;
            if (!profile.thread) {
                unread_["orphaned profile chunk"] += std::ssize(chunks);
                continue;
            }
            std::ranges::stable_sort(chunks, {}, [](const auto& chunk) { return chunk.first; });
            for (const auto& [timeNs, chunk] : chunks)
                profile.recording.chunks.push_back(chunk);
            if (profile.ownStartNs > 0 && profile.ownEndNs > profile.ownStartNs)
                profile.recording.endNs =
                    checkedSum(profile.recording.startNs, profile.ownEndNs - profile.ownStartNs);
            wholeProfiles_.push_back(std::move(profile));
        }
        std::ranges::stable_sort(wholeProfiles_, {},
                                 [](const CpuProfile& each) { return each.recording.startNs; });
        for (const auto& each : wholeProfiles_)
            if (auto profile = cpuprofile::decode(each.recording, builder_, batch_);
                profile.samples.size() > 0)
                addUnlessRepeated(*each.thread, std::move(profile));
    }

    /// Two profilers that ran at once on a thread would count its time twice.
    void addUnlessRepeated(timeline::Thread& thread, Profile profile) {
        const auto& samples = profile.samples;
        auto* last = thread.profiles.empty() ? nullptr : &thread.profiles.back();
        if (!last || last->samples.timeOf(last->samples.size() - 1) <= samples.timeOf(0))
            return thread.profiles.push_back(std::move(profile));
        addWarning(batch_, "two CPU profiles ran at once on a thread; only the one with more "
                           "samples was read");
        if (samples.size() > last->samples.size())
            *last = std::move(profile);
    }

    void addSamples(Json root) {
        StackFrames frames(root["stackFrames"], builder_);
        std::map<std::uint32_t, std::size_t> profileOfThread;
        for (std::uint64_t number = 0; const auto sample : root["samples"].items())
            readOrReject(batch_, "sample", ++number, [&] {
                const Row row{.stack = frames.stackOf(sample["sf"]),
                              .timeNs = std::max<std::int64_t>(timeOf(sample), 1)};
                const auto weight = sample["weight"] ? sample["weight"].amount() : 1;
                auto& thread = threadOf(sample);
                const auto [known, isNew] =
                    profileOfThread.try_emplace(thread.number, thread.profiles.size());
                if (isNew)
                    thread.profiles.push_back(newProfile(builder_, {{"samples", "count"}}));
                addRow(thread.profiles[known->second], row, {weight});
            });
    }

    using Key = std::pair<std::string, std::string>;

    std::int64_t offsetNs_;
    DictionaryBuilder builder_;
    Batch batch_;
    timeline::Timeline timeline_{builder_, batch_};
    absl::flat_hash_map<Key, timeline::Thread*> threads_;
    absl::flat_hash_map<std::string, timeline::Track*> asyncTracks_;
    std::map<Key, CpuProfile> chunkedProfiles_; ///< By process and id.
    std::vector<CpuProfile> wholeProfiles_;
    std::map<std::string_view, std::int64_t> unread_;
};

} // namespace

bool recognize(Json root) {
    return root["traceEvents"].is(Json::Kind::Array) || root.front()["ph"].is(Json::Kind::String);
}

void read(Json root, std::string_view, ReadContext& context) {
    auto batch = TraceReader(root).finish();
    if (batch.spans.empty() && batch.profiles.empty() && batch.logs.empty() && batch.rejected == 0)
        refuse(Errc::Unsupported, "a Chrome trace without spans, instants or samples{}",
               batch.warnings.empty() ? "" : "; " + batch.warnings.front());
    context.emit("chrome-trace", std::move(batch));
}

} // namespace spanfire::formats::chrome_trace
