#include "model/exports/pyroscope_fitter.h"

#include "model/base/time.h"
#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/data/dictionary_builder.h"
#include "model/formats/io/building.h"
#include "model/query/samples/quantity.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <functional>
#include <tuple>

namespace spanfire::exports {
namespace {

// By default Pyroscope takes 5,000 series of 30 labels, of which it adds ten itself, 16,000 samples
// in a profile, and 2 MB at once.
constexpr double kMostLabelSets = 250;
constexpr std::size_t kMostSampleLabels = 5;
constexpr std::size_t kMostResourceLabels = 15;
constexpr std::size_t kMostLabelBytes = 2048;
constexpr std::size_t kMostPartRows = 16'000;
constexpr std::size_t kMostPartBytes = 1'000'000;
/// As its own profilers upload.
constexpr std::int64_t kUploadNs = 15 * kSecondNs;

/// These say what a sample's link and time say already.
bool spellsLinkOrTime(std::string_view key) {
    constexpr std::string_view kEndings[] = {"span_id",    "span id",          "trace_id",
                                             "profile_id", "end_timestamp_ns", "source.event.time"};
    return std::ranges::any_of(kEndings, [&](auto ending) { return key.ends_with(ending); });
}

std::string pyroscopeName(std::string_view text) {
    std::string name(text);
    std::ranges::replace_if(
        name, [](char letter) { return !absl::ascii_isalnum(letter) && letter != '.'; }, '_');
    return name.empty() || absl::ascii_isdigit(name[0]) ? "_" + name : name;
}

/// One column of a profile, under the names that give it the right type id there.
struct SentType {
    std::size_t column = 0;
    std::string type;
    std::string unit;
    std::string periodType;
    std::string periodUnit;
    std::int64_t scale = 1;
};

/// Nothing unless the type is CPU or wall time. A value of the column stands for `times` of its
/// unit.
std::optional<SentType> asTime(const data::Dictionary& dictionary, std::size_t column,
                               const data::ValueType& type, std::int64_t times = 1) {
    const auto [name, unit] = query::quantityOf(dictionary[type.type], dictionary[type.unit]);
    if (unit != "nanoseconds" || (name != "cpu" && name != "wall"))
        return std::nullopt;
    const auto scale = times * query::baseUnitsPer(dictionary[type.unit]);
    // Only counts of a CPU period become process_cpu. With a period of 1 ns, they are exact.
    return name == "cpu" ? SentType{column, "samples", "count", "cpu", unit, scale}
                         : SentType{column, "wall", unit, "wall", unit, scale};
}

/// OTLP has a profile for each type of a recording.
auto recordingOf(const data::Profile& profile) {
    return std::tuple(profile.resource, profile.timeNs, profile.durationNs);
}

/// Counts of samples stand in for time only in a recording that has none, or it would count twice.
std::vector<SentType> sentTypesOf(const data::Dictionary& dictionary, const data::Profile& profile,
                                  bool hasTime) {
    std::vector<SentType> sent;
    std::vector<SentType> counts;

    for (std::size_t column = 0; column < profile.types.size(); ++column) {
        const auto& type = profile.types[column];
        const auto name = pyroscopeName(dictionary[type.type]);
        const auto unit =
            dictionary[type.unit].empty() ? "count" : pyroscopeName(dictionary[type.unit]);
        const auto time = asTime(dictionary, column, type);
        const bool isCount = unit == "count" && (name == "sample" || name.ends_with("samples"));
        (isCount ? counts : sent)
            .push_back(time.value_or(SentType{column, name, unit, name, unit}));
    }
    for (const auto& count : hasTime ? std::vector<SentType>() : counts) {
        const bool hasPeriod = profile.period > 0 && profile.period <= kSecondNs;
        sent.push_back((hasPeriod
                            ? asTime(dictionary, count.column, profile.periodType, profile.period)
                            : std::nullopt)
                           .value_or(count));
    }
    return sent;
}

class ProfileReshaper {
public:
    ProfileReshaper(const data::Dictionary& dictionary,
                    const std::function<bool(std::string_view)>& isLabel,
                    std::set<std::string>& notes)
        : from_(dictionary), builder_(dictionary), isLabel_(isLabel), notes_(notes) {}

    void add(const data::Profile& profile, bool hasTime) {
        for (const auto& type : sentTypesOf(from_, profile, hasTime)) {
            if (profile.types[type.column].temporality == data::Temporality::Cumulative)
                notes_.insert("Pyroscope adds up readings that count from the start of a process");
            std::map<std::int64_t, Upload> uploads;
            const auto& rows = profile.samples;
            for (std::size_t row = 0; row < rows.size(); ++row) {
                const auto timeNs = isDate(rows.timeOf(row)) ? rows.timeOf(row) : profile.timeNs;
                const auto& link = profile.links[rows.link[row]];
                auto& upload = uploads[timeNs / kUploadNs];
                upload.time.include(timeNs);
                auto& sum =
                    upload.sums[{link.span == SpanId{} ? link.localRoot : link.span, link.trace,
                                 labelsOf(rows.attributes[row]), rows.stack[row]}];
                std::int64_t value = 0;
                if (__builtin_mul_overflow(rows.values[type.column][row], type.scale, &value) ||
                    __builtin_add_overflow(sum, value, &sum))
                    sum = -1;
            }
            for (const auto& [number, upload] : uploads)
                addParts(profile, type, upload);
        }
    }

    void finish(data::Batch& batch) {
        batch.dictionary = builder_.dictionary();
        batch.profiles = std::move(parts_);
    }

private:
    struct Upload {
        TimeRange time;
        std::map<std::tuple<SpanId, TraceId, data::AttributesId, data::StackId>, std::int64_t> sums;
    };

    data::AttributesId labelsOf(data::AttributesId set) {
        const auto [known, isNew] = labels_.try_emplace(set);
        if (!isNew)
            return known->second;
        std::vector<data::Attribute> kept;
        for (const auto& attribute : from_[set])
            if (isLabel_(from_[attribute.key]))
                kept.push_back(builder_.attribute(pyroscopeName(from_[attribute.key]),
                                                  data::valueText(from_, attribute.value)));
        return known->second = builder_.attributes(kept);
    }

    data::ResourceId resourceOf(data::ResourceId id) {
        const auto all = from_[from_[id].attributes];
        std::vector ranked(all.begin(), all.end());
        std::ranges::stable_sort(ranked, {}, [&](const data::Attribute& attribute) {
            const auto key = from_[attribute.key];
            return std::tuple(!key.starts_with("service."),
                              key.starts_with("process.") || key.starts_with("telemetry."), key);
        });
        std::vector<data::Attribute> kept;
        for (const auto& attribute : ranked) {
            const auto text = data::valueText(from_, attribute.value);
            if (kept.size() < kMostResourceLabels && text.size() <= kMostLabelBytes)
                kept.push_back(builder_.attribute(pyroscopeName(from_[attribute.key]), text));
            else
                notes_.insert(fmt::format(
                    "left out the resource attribute {}, for Pyroscope's limits on labels",
                    from_[attribute.key]));
        }
        return builder_.intern(data::Resource{.attributes = builder_.attributes(kept)});
    }

    void startPart(const data::Profile& whole, const SentType& type, const TimeRange& time) {
        auto& part = parts_.emplace_back(formats::newProfile(builder_, {{type.type, type.unit}}));
        part.resource = resourceOf(whole.resource);
        part.periodType = {builder_.intern(type.periodType), builder_.intern(type.periodUnit)};
        part.period = 1;
        part.timeNs = isDate(time.firstNs) ? time.firstNs : nowNs();
        part.durationNs = time.lengthNs() > 0 ? time.lengthNs() : whole.durationNs;
        // Pyroscope takes two profiles of a series in one millisecond for copies of each other.
        constexpr std::int64_t kMillisecondNs = 1'000'000;
        while (!stamps_.emplace(part.resource, part.types[0].type, part.timeNs / kMillisecondNs)
                    .second)
            part.timeNs += kMillisecondNs;
        partBytes_ = 0;
        partLocations_.clear();
    }

    /// About what a row adds to the part, as pprof.
    std::size_t bytesOf(data::StackId stack) {
        constexpr std::size_t kEntryBytes = 40;
        auto bytes = kEntryBytes;
        for (; stack != data::StackId{}; stack = from_[stack].parent) {
            bytes += 3;
            if (partLocations_.insert(from_[stack].location).second)
                for (const auto& line : from_[from_[from_[stack].location].lines])
                    bytes += kEntryBytes + from_[from_[line.function].name].size() +
                             from_[from_[line.function].file].size();
        }
        return bytes;
    }

    void addParts(const data::Profile& whole, const SentType& type, const Upload& upload) {
        bool isOpen = false;
        for (const auto& [key, sum] : upload.sums) {
            const auto& [span, trace, labels, stack] = key;
            if (sum < 0)
                notes_.insert("left out samples of negative value, which Pyroscope drops, so its "
                              "totals are too high");
            if (sum <= 0)
                continue;
            if (!std::exchange(isOpen, true) || parts_.back().samples.size() == kMostPartRows ||
                partBytes_ > kMostPartBytes)
                startPart(whole, type, upload.time);
            auto& part = parts_.back();
            partBytes_ += bytesOf(stack);
            if (const data::Link link{span, trace}; link != part.links.back())
                part.links.push_back(link);
            formats::addRow(part, {stack, labels}, {sum});
            part.samples.link.back() = static_cast<std::uint32_t>(part.links.size() - 1);
        }
    }

    const data::Dictionary& from_;
    data::DictionaryBuilder builder_;
    const std::function<bool(std::string_view)>& isLabel_;
    std::set<std::string>& notes_;
    std::map<data::AttributesId, data::AttributesId> labels_;
    std::set<std::tuple<data::ResourceId, data::StringId, std::int64_t>> stamps_;
    std::vector<data::Profile> parts_;
    std::size_t partBytes_ = 0;
    absl::flat_hash_set<data::LocationId> partLocations_;
};

} // namespace

void PyroscopeFitter::chooseLabels(const data::Batch& batch, std::set<std::string>& notes) {
    const auto& dictionary = batch.dictionary;
    const auto drop = [&](const std::string& key) {
        notes.insert(fmt::format("left out the sample attribute {}, whose values would make too "
                                 "many series in Pyroscope",
                                 key));
        droppedLabels_.insert(key);
        valuesByLabel_.erase(key);
    };
    absl::flat_hash_set<data::AttributesId> sets;
    for (const auto& profile : batch.profiles)
        sets.insert(profile.samples.attributes.begin(), profile.samples.attributes.end());
    for (const auto set : sets)
        for (const auto& attribute : dictionary[set]) {
            const std::string key(dictionary[attribute.key]);
            if (spellsLinkOrTime(key) || droppedLabels_.contains(key))
                continue;
            const auto text = data::valueText(dictionary, attribute.value);
            auto& values = valuesByLabel_[key];
            values.insert(text);
            if (text.size() > kMostLabelBytes ||
                static_cast<double>(values.size()) > kMostLabelSets)
                drop(key);
        }
    const auto combinations = [&] {
        double count = 1;
        for (const auto& [key, values] : valuesByLabel_)
            count *= static_cast<double>(values.size());
        return count;
    };
    while (valuesByLabel_.size() > kMostSampleLabels || combinations() > kMostLabelSets)
        drop(std::string(std::ranges::max_element(valuesByLabel_, {}, [](const auto& label) {
                             return label.second.size();
                         })->first));
}

void PyroscopeFitter::fit(data::Batch& batch, std::set<std::string>& notes) {
    chooseLabels(batch, notes);
    const std::function isLabel = [this](std::string_view key) {
        return valuesByLabel_.contains(key);
    };
    ProfileReshaper reshaper(batch.dictionary, isLabel, notes);
    std::set<decltype(recordingOf({}))> withTime;
    for (const auto& profile : batch.profiles)
        for (const auto& type : profile.types)
            if (asTime(batch.dictionary, 0, type))
                withTime.insert(recordingOf(profile));
    for (const auto& profile : batch.profiles)
        reshaper.add(profile, withTime.contains(recordingOf(profile)));
    reshaper.finish(batch);
}

} // namespace spanfire::exports
