#pragma once

#include "model/formats/io/building.h"
#include "model/formats/io/lines.h"
#include "model/formats/io/read_context.h"

#include <array>
#include <map>
#include <vector>

namespace spanfire::formats::pprof_legacy {

/// A profile whose stacks are addresses, and whose memory map comes only after them.
struct AddressProfile {
    struct Sample {
        std::array<std::int64_t, 4> values{};
        std::vector<std::uint64_t> addresses; ///< The leaf first.
        std::vector<data::LocationId> named;  ///< Replaces the addresses, where Go gave names.
        data::AttributesId attributes{};
    };

    data::DictionaryBuilder builder;
    data::Profile profile;
    std::vector<Sample> samples;

    void setPeriod(TypeName type, std::int64_t period);
    /// Reads the remaining lines as the memory map, and hands the profile on.
    void finish(Lines& lines, ReadContext& context);
    /// The same for Java, whose addresses are numbers of frames that the remaining lines name.
    void finishJava(std::string_view firstLine, Lines& lines, ReadContext& context);
};

} // namespace spanfire::formats::pprof_legacy
