#pragma once

#include "net/backends/pyroscope.h"
#include "net/pull/pull_writer.h"
#include "net/pull/request.h"

namespace spanfire::net {

struct TimedSpan {
    SpanId id{};
    coverage::Interval ran;
    coverage::Interval time; ///< In which a profile that has its samples may be stamped.
};

/// What is wanted of one service's profiles.
struct ServiceProfiles {
    std::string service;
    coverage::Interval whole; ///< May be empty.
    std::vector<TimedSpan> spans;
};

/// Fetches what the workspace lacks of these, so that no sample is stored twice.
Result<void> pullProfiles(Pyroscope& pyroscope, std::vector<ServiceProfiles> wanted,
                          const PullRequest& request, std::span<const coverage::Record> covered,
                          PullWriter& writer);

} // namespace spanfire::net
