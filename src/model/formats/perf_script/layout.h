#pragma once

#include "model/formats/perf_script/script_line.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace spanfire::formats::perf_script {

/// What `perf script` was asked to print, as its first lines show. One line alone often cannot say
/// what it is: "shop" is a whole header under `-F comm,ip,sym`, and noise in any other file.
struct Layout {
    enum class Form : std::uint8_t {
        Headers,        ///< Each sample starts with a header.
        BareCallGraphs, ///< `-F ip,sym`: only frames, and a blank line between samples.
        BareFrames,     ///< The same without call graphs: a line is a sample.
    };

    Form form = Form::Headers;
    unsigned columns = 0; ///< The `SampleHeader::columns` that most headers have.
    UnpaddedNumber unpadded = UnpaddedNumber::Period;
    bool tabsBeforeFrames = false;

    bool isHeader(const SampleHeader& header) const;
};

/// Nothing if the text is not perf's.
std::optional<Layout> inferLayout(std::string_view head);

} // namespace spanfire::formats::perf_script
