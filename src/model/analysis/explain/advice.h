#pragma once

#include <string>
#include <string_view>
#include <vector>

/// How to close a gap in what is observed.
namespace spanfire::analysis {

inline constexpr std::string_view kDefaultEndpoint = "http://127.0.0.1:4318";

struct Advice {
    std::string text;
    std::string code; ///< Lines to copy; may be empty.
};

/// `endpoint` is the OTLP/HTTP address of the receiver; `language` a `telemetry.sdk.language`.
std::vector<Advice> howToTrace(std::string_view service, std::string_view endpoint);
std::vector<Advice> howToProfile(std::string_view language, std::string_view endpoint);
std::vector<Advice> howToLink(std::string_view language);

/// For every runtime, where the data does not tell which one it is.
std::vector<Advice> howToRecord(std::string_view endpoint);

} // namespace spanfire::analysis
