#include "model/formats/pprof/go_types.h"

#include <fmt/core.h>

namespace spanfire::formats::pprof {

void describeGoCounters(data::Profile& profile, std::string_view profileName, bool differenced,
                        data::DictionaryBuilder& builder) {
    const bool isLockProfile = profileName == "mutex" || profileName == "block";
    for (auto& type : profile.types) {
        const auto name = builder.dictionary()[type.type];
        const bool isWait = name == "contentions" || name == "delay";
        if (!isWait && name != "alloc_objects" && name != "alloc_space")
            continue;
        type.temporality = differenced || profile.durationNs > 0 ? data::Temporality::Delta
                                                                 : data::Temporality::Cumulative;
        if (!isWait || !isLockProfile)
            continue;
        const auto renamed = builder.intern(
            fmt::format("{}_{}", profileName, name == "delay" ? "duration" : "count"));
        if (profile.defaultType == type.type)
            profile.defaultType = renamed;
        type.type = renamed;
    }
}

} // namespace spanfire::formats::pprof
