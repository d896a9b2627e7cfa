#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spanfire::formats::pyroscope {

/// What an upload's URL says.
struct Parameters {
    std::string application; ///< With the labels, from `name=shop{region=eu}`.
    std::vector<std::pair<std::string, std::string>> labels;
    std::string format; ///< Empty if it is not named.
    std::int64_t fromNs = 0;
    std::int64_t untilNs = 0;
    std::int64_t sampleRate = 0; ///< In hertz, and positive.
    bool warmupApart = false;    ///< Spanfire's own `warmup=apart`.
};

/// Fills in Pyroscope's defaults: 100 Hz, and the present. Fails with a `Refusal`.
Parameters readParameters(std::string_view query);

} // namespace spanfire::formats::pyroscope
