#include "model/formats/timeline/timeline.h"

#include "model/base/text.h"
#include "model/base/units.h"
#include "model/data/fingerprints.h"
#include "model/formats/io/building.h"
#include "model/formats/timeline/nesting.h"

#include <algorithm>

namespace spanfire::formats::timeline {

using namespace data;

class Timeline::Writer {
public:
    explicit Writer(Timeline& timeline)
        : timeline_(timeline), builder_(timeline.builder_), batch_(timeline.batch_) {}

    void write() {
        for (auto& thread : timeline_.threads_) {
            identities_.push_back(identityOf(thread));
            endsWithoutBegin_ += pairEdges(thread.track, builder_);
        }
        for (auto& track : timeline_.asyncTracks_)
            endsWithoutBegin_ += pairEdges(track, builder_);
        survey();
        for (auto& thread : timeline_.threads_)
            writeThread(thread);
        for (auto& track : timeline_.asyncTracks_)
            writeSpans(track.slices);
        warn();
        batch_.dictionary = builder_.dictionary();
    }

private:
    struct Identity {
        ResourceId resource{};
        AttributesId attributes{};
    };

    Attribute idAttribute(std::string_view key, std::string_view id) {
        const auto number = parseInt<std::int64_t>(id);
        return number ? numberAttribute(builder_, key, *number) : builder_.attribute(key, id);
    }

    /// A process without a name gets no resource, so that the user can give it one.
    Identity identityOf(const Thread& thread) {
        Identity identity;
        std::vector<Attribute> attributes;
        if (!thread.pid.empty())
            attributes.push_back(idAttribute("process.pid", thread.pid));
        if (const auto& name = timeline_.processNames_[thread.pid]; !name.empty()) {
            auto ofProcess = attributes;
            ofProcess.push_back(builder_.attribute("service.name", name));
            identity.resource = builder_.intern(Resource{builder_.attributes(ofProcess)});
        }
        if (!thread.tid.empty())
            attributes.push_back(idAttribute("thread.id", thread.tid));
        if (!thread.name.empty())
            attributes.push_back(builder_.attribute("thread.name", thread.name));
        identity.attributes = builder_.attributes(attributes);
        return identity;
    }

    /// Finds the recording's range of time, and the seed of its ids.
    void survey() {
        const Fingerprints fingerprints(builder_.dictionary());
        const auto surveyTrack = [&](const Track& track) {
            for (const auto& slice : track.slices) {
                range_.include({slice.startNs, slice.endNs.value_or(slice.startNs)});
                seed_ = Fingerprints::ofWords(std::array{
                    seed_, fingerprints.of(slice.startNs), fingerprints.of(slice.endNs.value_or(0)),
                    fingerprints.of(slice.name), fingerprints.of(slice.attributes),
                    fingerprints.of(identities_[slice.thread].attributes)});
            }
        };
        for (const auto& thread : timeline_.threads_) {
            surveyTrack(thread.track);
            for (const auto& instant : thread.instants)
                range_.include(instant.timeNs);
            for (const auto& profile : thread.profiles)
                for (const auto timeNs : profile.samples.timeNs)
                    range_.include(timeNs);
        }
        std::ranges::for_each(timeline_.asyncTracks_, surveyTrack);
    }

    Nesting writeSpans(std::vector<Slice>& slices) {
        for (auto& slice : slices)
            if (!slice.endNs) {
                ++unfinished_;
                slice.endNs = range_.lastNs;
                Attribute mark{builder_.intern("unfinished"), Value::ofBool(true)};
                slice.attributes =
                    merged(builder_, slice.attributes, builder_.attributes({&mark, 1}));
            }
        Nesting nesting(slices);
        const auto first = batch_.spans.size();
        for (std::size_t at = 0; at < slices.size(); ++at) {
            const auto& slice = slices[at];
            const auto& identity = identities_[slice.thread];
            const auto id = std::max<std::uint64_t>(Fingerprints::combine(seed_, first + at), 1);
            Span span{.trace = {seed_, id},
                      .id = SpanId{id},
                      .startNs = slice.startNs,
                      .endNs = *slice.endNs,
                      .name = slice.name,
                      .resource = identity.resource,
                      .attributes = merged(builder_, slice.attributes, identity.attributes),
                      .kind = SpanKind::Internal};
            if (const auto parent = nesting.parentOf(at); parent != Nesting::kNone) {
                span.trace = batch_.spans[first + parent].trace;
                span.parent = batch_.spans[first + parent].id;
            }
            batch_.spans.push_back(std::move(span));
        }
        return nesting;
    }

    void writeThread(Thread& thread) {
        const auto first = batch_.spans.size();
        const auto nesting = writeSpans(thread.track.slices);
        const auto linkAt = [&](std::int64_t timeNs) {
            const auto slice = nesting.sliceAt(timeNs);
            return slice == Nesting::kNone
                       ? Link{}
                       : Link{batch_.spans[first + slice].id, batch_.spans[first + slice].trace};
        };
        const auto& identity = identities_[thread.number];
        for (const auto& instant : thread.instants) {
            const auto link = linkAt(instant.timeNs);
            batch_.logs.push_back(
                {.resource = identity.resource,
                 .timeNs = instant.timeNs,
                 .body = Value::ofString(instant.name),
                 .attributes = merged(builder_, instant.attributes, identity.attributes),
                 .trace = link.trace,
                 .span = link.span,
                 .eventName = instant.name});
        }
        if (!thread.profiles.empty())
            overlapping_ += std::ssize(nesting.overlapping());
        for (auto& profile : thread.profiles) {
            auto& samples = profile.samples;
            profile.resource = identity.resource;
            std::ranges::fill(samples.attributes, identity.attributes);
            TimeRange sampled;
            for (std::size_t row = 0; row < samples.timeNs.size(); ++row) {
                sampled.include(samples.timeNs[row]);
                const auto link = linkAt(samples.timeNs[row]);
                if (link.span != profile.links.back().span)
                    profile.links.push_back(link);
                if (link.span != SpanId{})
                    samples.link[row] = static_cast<std::uint32_t>(profile.links.size() - 1);
            }
            if (profile.durationNs == 0 && !sampled.empty()) {
                profile.timeNs = sampled.firstNs;
                profile.durationNs = sampled.lengthNs();
            }
            batch_.profiles.push_back(std::move(profile));
        }
    }

    void warn() {
        const auto warnOf = [&](std::int64_t count, std::string_view noun, std::string_view what) {
            if (count > 0)
                addWarning(batch_, fmt::format("{} {}", countOf(count, noun), what));
        };
        warnOf(overlapping_, "span",
               "began inside another and ended after it; such a span has no samples of its own, "
               "so select it with --by-time");
        warnOf(unfinished_, "span",
               "never ended; such a span lasts until the recording's end, and has the attribute "
               "unfinished");
        warnOf(endsWithoutBegin_, "end event",
               "had no begin event of the same name; such an end is left out");
    }

    Timeline& timeline_;
    DictionaryBuilder& builder_;
    Batch& batch_;
    std::vector<Identity> identities_; ///< By thread.
    TimeRange range_;
    std::uint64_t seed_ = 0;
    std::int64_t endsWithoutBegin_ = 0;
    std::int64_t unfinished_ = 0;
    std::int64_t overlapping_ = 0;
};

Thread& Timeline::addThread(std::string pid, std::string tid) {
    return threads_.emplace_back(
        Thread{static_cast<std::uint32_t>(threads_.size()), std::move(pid), std::move(tid)});
}

void Timeline::finish() {
    Writer(*this).write();
}

std::string idText(Json id) {
    if (id.is(Json::Kind::Real)) // So that 1.0 and 1 are one thread.
        return fmt::format("{}", id.real());
    return id.is(Json::Kind::String) || !id ? std::string(id.text()) : id.serialized();
}

} // namespace spanfire::formats::timeline
