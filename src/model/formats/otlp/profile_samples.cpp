#include "model/formats/otlp/profile_samples.h"

#include "model/formats/io/building.h"
#include "model/formats/pprof/sample_labels.h"

#include <absl/container/flat_hash_map.h>

#include <numeric>

namespace spanfire::formats::otlp {
namespace {

using namespace data;

// clang-format off
//                                  1.3  .5  .6  .7  .8  .9 .10
constexpr Numbers kStackIndex      {{ 0,  0,  0,  0,  1,  1,  1}};
constexpr Numbers kOwnLocations    {{ 1,  0,  0,  0,  0,  0,  0}};
constexpr Numbers kSliceStart      {{ 7,  1,  1,  1,  0,  0,  0}};
constexpr Numbers kSliceLength     {{ 8,  2,  2,  2,  0,  0,  0}};
constexpr Numbers kValues          {{ 2,  3,  3,  3,  2,  2,  4}};
constexpr Numbers kLabels          {{ 3,  0,  0,  0,  0,  0,  0}};
constexpr Numbers kSampleAttributes{{10,  4,  4,  4,  3,  3,  2}};
constexpr Numbers kLinkIndex       {{12,  5,  5,  5,  4,  4,  3}};
constexpr Numbers kTimestamps      {{13,  6,  6,  6,  5,  5,  5}};
// clang-format on

/// A sample as the message has it. One is reused, to spare its allocations.
struct WireSample {
    std::int64_t stack = 0;
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    std::optional<std::int64_t> link;
    std::vector<std::int64_t> locations, values, attributeIndices, times;
    std::vector<Attribute> attributes;

    void clear() {
        stack = 0;
        start = length = 0;
        link.reset();
        attributes.clear();
        for (auto* list : {&locations, &values, &attributeIndices, &times})
            list->clear();
    }
};

class SampleDecoder {
public:
    SampleDecoder(Decoder& decoder, ProfileTables& tables, Revision revision,
                  std::span<const std::int64_t> locationIndices, Profile& profile)
        : decoder_(decoder), tables_(tables), revision_(revision),
          locationIndices_(locationIndices), profile_(profile), rows_(profile.samples) {}

    void decode(std::span<const Message> samples) {
        rows_.values.resize(profile_.types.size());
        if (revision_ == Revision::V7 && !samples.empty()) {
            // async-profiler 4.2 counts a thread frame that it never writes, so each slice runs
            // into the next, and the last one past the end.
            read(samples.back());
            overruns_ =
                sample_.length > 0 && sample_.start + sample_.length == locationIndices_.size() + 1;
        }
        for (std::size_t at = 0; at < samples.size(); ++at) {
            const auto nextStart = overruns_ ? startOf(samples.subspan(at + 1)) : 0;
            read(samples[at]);
            if (overruns_ && sample_.length > 0 && sample_.start + sample_.length == nextStart + 1)
                --sample_.length;
            addOrSkip(at + 1);
        }
        // Many bad samples mean that the message is of another revision, and not slightly damaged.
        if (firstFault_ && 2 * skipped_.count() >= samples.size())
            invalidRecord("{}", *firstFault_);
        if (firstFault_)
            skipped_.report(decoder_.batch, "sample", "left out: " + *firstFault_);
        mismatched_.report(
            decoder_.batch, "sample",
            "its timestamps do not match its values in number; all values were kept");
        pprof::applySampleLabels(decoder_.builder.dictionary(), profile_);
    }

private:
    std::uint64_t startOf(std::span<const Message> rest) {
        if (rest.empty())
            return locationIndices_.size();
        read(rest[0]);
        return sample_.start;
    }

    void read(const Message& message) {
        const auto r = revision_;
        sample_.clear();
        for (Fields f(message); f.next();) {
            if (f.is(kValues[r], "values", "value"))
                f.appendVarints(sample_.values);
            else if (f.is(kTimestamps[r], "timestampsUnixNano"))
                r < Revision::V8 ? f.appendVarints(sample_.times) : f.appendFixed64s(sample_.times);
            else if (f.is(kSampleAttributes[r], "attributeIndices", "attributes"))
                f.appendVarints(sample_.attributeIndices);
            else if (f.is(kStackIndex[r], "stackIndex"))
                sample_.stack = f.integer();
            else if (f.is(kLinkIndex[r], "linkIndex", "link"))
                sample_.link = f.integer();
            else if (f.is(kSliceStart[r], "locationsStartIndex"))
                sample_.start = f.unsigned64();
            else if (f.is(kSliceLength[r], "locationsLength"))
                sample_.length = f.unsigned64();
            else if (f.is(kOwnLocations[r], "locationIndex"))
                f.appendVarints(sample_.locations);
            else if (f.is(kLabels[r], "label"))
                sample_.attributes.push_back(label(f.message()));
            else
                tables_.noteUnknownField();
        }
    }

    Attribute label(const Message& message) {
        Attribute result{.value = Value::ofInt(0)};
        for (Fields f(message); f.next();) {
            if (f.is(1, "key"))
                result.key = tables_.string(f.integer());
            else if (f.is(2, "str") && f.integer() != 0)
                result.value = Value::ofString(tables_.string(f.integer()));
            else if (f.is(3, "num") && result.value.kind == ValueKind::Int)
                result.value.number = f.integer();
            else if (f.is(4, "numUnit"))
                result.unit = tables_.string(f.integer());
        }
        return result;
    }

    StackId stack() {
        if (revision_ >= Revision::V8)
            return tables_.stack(sample_.stack);
        if (sample_.length == 0)
            return tables_.stackOf(sample_.locations);
        const std::pair slice(sample_.start, sample_.length);
        const auto known = slices_.find(slice);
        return known != slices_.end() ? known->second
                                      : slices_.emplace(slice, slicedStack()).first->second;
    }

    StackId slicedStack() {
        // Without the list, 1.3 slices the table of locations itself.
        const bool direct = revision_ == Revision::V3 && locationIndices_.empty();
        const auto size = direct ? tables_.locationCount() : locationIndices_.size();
        if (sample_.start > size || sample_.length > size - sample_.start)
            invalidRecord("a stack of {} locations starts at {}, but the list has {}",
                          sample_.length, sample_.start, size);
        // Overlapping slices could describe far more frames than the message has bytes.
        constexpr std::uint64_t kFramesPerEntry = 64;
        constexpr std::uint64_t kFreeFrames = 1 << 20;
        slicedFrames_ += sample_.length;
        if (slicedFrames_ > kFreeFrames + kFramesPerEntry * size)
            refuse(Errc::TooLarge, "its stacks overlap more than {} times", kFramesPerEntry);
        if (!direct)
            return tables_.stackOf(locationIndices_.subspan(sample_.start, sample_.length));
        sample_.locations.resize(sample_.length);
        std::iota(sample_.locations.begin(), sample_.locations.end(), sample_.start);
        return tables_.stackOf(sample_.locations);
    }

    std::uint32_t link() {
        // From 1.4 to 1.7 a link that is present may be entry 0. 1.3 cannot tell it from none.
        if (!sample_.link || (*sample_.link == 0 && revision_ == Revision::V3))
            return 0;
        if (const auto known = links_.find(*sample_.link); known != links_.end())
            return known->second;
        const auto found = tables_.link(*sample_.link);
        if (found == Link{})
            return links_[*sample_.link] = 0;
        profile_.links.push_back(found);
        return links_[*sample_.link] = static_cast<std::uint32_t>(profile_.links.size() - 1);
    }

    void addOrSkip(std::size_t number) {
        try {
            addRows(number);
        } catch (const Refusal& refusal) {
            constexpr std::uint64_t kMaxSkipped = 100; // Each may have cost a whole deep stack.
            if (refusal.kind != Refusal::Kind::Invalid || skipped_.count() == kMaxSkipped)
                throw;
            skipped_.note(number);
            if (!firstFault_)
                firstFault_ = refusal.error.message;
        }
    }

    /// Adds nothing if the sample is invalid.
    void addRows(std::size_t number) {
        tables_.appendAttributes(sample_.attributeIndices, sample_.attributes);
        const auto attributes = decoder_.builder.attributes(sample_.attributes);
        const auto linkPosition = link();
        const auto stackId = stack();
        if (matchTimesToValues())
            mismatched_.note(number);
        const auto& times = sample_.times;
        if (revision_ < Revision::V8)
            addValuesByType();
        else
            addValuesByEvent();
        if (!times.empty()) {
            rows_.timeNs.resize(rows_.size());
            rows_.timeNs.insert(rows_.timeNs.end(), times.begin(), times.end());
        } else if (!rows_.timeNs.empty()) {
            rows_.timeNs.push_back(0);
        }
        const auto size = rows_.values[0].size();
        rows_.attributes.resize(size, attributes);
        rows_.link.resize(size, linkPosition);
        rows_.stack.resize(size, stackId);
    }

    /// Where a value belongs to each timestamp, the values decide: a timestamp too many is dropped,
    /// and a missing one repeats the last. Says whether it changed anything.
    bool matchTimesToValues() {
        const auto values = sample_.values.size();
        auto& times = sample_.times;
        const bool isTotal = revision_ < Revision::V8 && (rows_.values.size() > 1 || values == 1);
        if (isTotal || values == 0 || times.empty() || times.size() == values)
            return false;
        const auto lastNs = times.back();
        times.resize(values, lastNs);
        return true;
    }

    void addValuesByEvent() {
        const auto& values = sample_.values;
        const auto events = sample_.times.size();
        auto& column = rows_.values[0];
        if (events == 0 && !values.empty())
            column.push_back(
                std::accumulate(values.begin(), values.end(), std::int64_t{0}, checkedSum));
        else if (events > 0 && values.empty())
            column.insert(column.end(), events, 1);
        else if (events > 0 && values.size() == events)
            column.insert(column.end(), values.begin(), values.end());
        else
            invalidRecord("a sample has {} values and {} timestamps", values.size(), events);
    }

    void addValuesByType() {
        const auto& values = sample_.values;
        const auto types = rows_.values.size();
        // The eBPF profiler writes a value for each timestamp, or a single 1 for them all.
        if (types == 1 && values.size() == 1 && values[0] == 1 && !sample_.times.empty())
            sample_.values.clear();
        if (types == 1 && !sample_.times.empty() && values.size() != 1)
            return addValuesByEvent();
        if (values.size() != types)
            invalidRecord("a sample has {} values for {} sample types", values.size(), types);
        // A total over several timestamps is shared out so that it stays exact.
        const auto events = std::max<std::int64_t>(std::ssize(sample_.times), 1);
        constexpr std::size_t kMaxShares = 1 << 26;
        shares_ += events > 1 ? types * sample_.times.size() : 0;
        if (shares_ > kMaxShares)
            refuse(Errc::TooLarge, "it has more than {} timed values", kMaxShares);
        for (std::size_t type = 0; type < types; ++type) {
            auto left = values[type];
            for (auto event = events; event > 0; --event) {
                rows_.values[type].push_back(left / event);
                left -= left / event;
            }
        }
    }

    Decoder& decoder_;
    ProfileTables& tables_;
    Revision revision_;
    std::span<const std::int64_t> locationIndices_;
    Profile& profile_;
    Samples& rows_;
    WireSample sample_;
    Repairs skipped_;
    Repairs mismatched_;
    std::optional<std::string> firstFault_;
    bool overruns_ = false;
    std::uint64_t slicedFrames_ = 0;
    std::size_t shares_ = 0;
    absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, StackId> slices_;
    absl::flat_hash_map<std::int64_t, std::uint32_t> links_;
};

} // namespace

void decodeSamples(Decoder& decoder, ProfileTables& tables, Revision revision,
                   std::span<const Message> samples, std::span<const std::int64_t> locationIndices,
                   Profile& profile) {
    SampleDecoder(decoder, tables, revision, locationIndices, profile).decode(samples);
}

} // namespace spanfire::formats::otlp
