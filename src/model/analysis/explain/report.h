#pragma once

#include "model/analysis/explain/findings.h"

#include <span>
#include <string>
#include <vector>

namespace spanfire::analysis {

inline constexpr std::string_view kNothingStandsOut =
    "Nothing stands out: no change in latency, errors or cost, no group of slow requests, no "
    "repeated calls "
    "and no blind spot.";

/// "spanfire COMMAND SOURCES ARGUMENTS", quoted for a shell. The window's command is empty.
std::string commandLine(std::string_view command, std::span<const std::string> sources,
                        const std::vector<std::string>& arguments);

/// The shell command that makes this comparison of these sources.
std::string diffCommand(std::span<const std::string> sources, const Sides& sides,
                        const DiffOptions& options);

/// Shell commands that show a finding's evidence in these sources.
std::vector<std::string> commandsFor(const Finding& finding, std::span<const std::string> sources);

/// The last frames of a call path: "… > computeDiscounts > matchPromo".
std::string describePath(std::span<const std::string> path, std::size_t mostFrames = 5);

/// The findings as Markdown, with the commands that reproduce them.
std::string markdownReport(std::span<const Finding> findings, std::span<const std::string> sources,
                           const query::Selection& selection,
                           std::optional<std::int64_t> sinceNs = std::nullopt);

} // namespace spanfire::analysis
