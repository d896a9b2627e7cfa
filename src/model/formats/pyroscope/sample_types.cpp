#include "model/formats/pyroscope/sample_types.h"

#include "model/base/time.h"
#include "model/formats/io/json.h"
#include "model/formats/io/refusal.h"

#include <algorithm>

namespace spanfire::formats::pyroscope {
namespace {

struct FoldedMeasure {
    std::string_view name;
    std::string_view unit;
    bool isState = false;
    std::string_view sampledAs; ///< If the counts are samples of this measure: their type's name.
};

constexpr FoldedMeasure kFoldedMeasures[] = {
    {"cpu", "nanoseconds", false, "samples"},
    {"wall", "nanoseconds", false, "wall_samples"},
    {"alloc_objects", "count"},
    {"alloc_space", "bytes"},
    {"inuse_objects", "count", true},
    {"inuse_space", "bytes", true},
    {"goroutines", "count", true},
    {"mutex_count", "count"},
    {"mutex_duration", "nanoseconds"},
    {"block_count", "count"},
    {"block_duration", "nanoseconds"},
    {"lock_count", "count"},
    {"lock_duration", "nanoseconds"},
    {"exceptions", "count"},
};

const FoldedMeasure* findMeasure(std::string_view name) {
    const auto* found =
        std::ranges::find(kFoldedMeasures, name == "itimer" ? "cpu" : name, &FoldedMeasure::name);
    return found == std::end(kFoldedMeasures) ? nullptr : found;
}

void configureType(data::ValueType& type, Json config, data::DictionaryBuilder& builder) {
    // An average is of states, such as the heap in use, and queries know those by their names.
    if (!config || config["aggregation"].text() == "average")
        return;
    type.temporality =
        config["cumulative"].flag() ? data::Temporality::Cumulative : data::Temporality::Delta;
    // Go's block and mutex profiles have the same types, and only this tells them apart.
    if (const auto name = config["display-name"].text(); !name.empty())
        type.type = builder.intern(name);
}

} // namespace

void applyTypeConfig(data::Profile& profile, std::string_view json,
                     data::DictionaryBuilder& builder) {
    if (json.empty())
        return;
    try {
        JsonParser parser;
        const auto configs = parser.parse(json);
        for (auto& type : profile.types) {
            const bool isDefault = type.type == profile.defaultType;
            configureType(type, configs[builder.dictionary()[type.type]], builder);
            if (isDefault)
                profile.defaultType = type.type;
        }
    } catch (Refusal& refusal) {
        refusal.error = within("sample_type_config", refusal.error);
        throw;
    }
}

std::string takeMeasure(std::string& application) {
    const auto dot = application.rfind('.');
    if (dot == 0 || dot == application.npos || !findMeasure(application.substr(dot + 1)))
        return "cpu";
    auto measure = application.substr(dot + 1);
    application.erase(dot);
    return measure;
}

void measureFolded(data::Profile& profile, std::string_view measure, std::int64_t sampleRate,
                   data::DictionaryBuilder& builder) {
    const auto& [name, unit, isState, sampledAs] = *findMeasure(measure);
    const auto temporality = isState ? data::Temporality::Unspecified : data::Temporality::Delta;
    const data::ValueType type{builder.intern(name), builder.intern(unit), temporality};
    profile.types = {type};
    if (sampledAs.empty())
        return;
    profile.types = {{builder.intern(sampledAs), builder.intern("count"), temporality}, type};
    profile.periodType = {type.type, type.unit};
    profile.period = kSecondNs / sampleRate;
    auto times = profile.samples.values.front();
    for (auto& time : times)
        time = checkedProduct(time, profile.period);
    profile.samples.values.push_back(std::move(times));
}

} // namespace spanfire::formats::pyroscope
