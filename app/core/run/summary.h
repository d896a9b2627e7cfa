#pragma once

#include "model/query/samples/sample_counts.h"
#include "model/reception/status.h"

#include <string>
#include <vector>

namespace spanfire::core {

/// What one run added to its workspace.
struct RunTotals {
    std::int64_t spans = 0;
    std::int64_t logRecords = 0;
    std::int64_t metricPoints = 0;
    std::int64_t profiles = 0;
    query::SampleCounts samples;
    std::int64_t usedCpuNs = 0; ///< By the program and the processes that it waited for.
};

/// The workspace held `earlierProfiles` before the run.
RunTotals totalsOf(const reception::Status& status, const query::Dataset& data,
                   std::uint32_t earlierProfiles);

/// How the run took samples, which decides the advice.
struct Sampling {
    enum class Profiler { None, TurnedOff, Agent, Perf, Scraping };

    Profiler profiler = Profiler::None;
    std::string missingSetup; ///< The runtime whose `spanfire setup` would bring a profiler.
    bool countsWaitingForCore = false; ///< As CPU time, which the profiler for Python does.
};

/// The lines to print at the end: what arrived, how much is linked, and what to do if little is.
std::vector<std::string> summaryOf(const RunTotals& totals, const Sampling& sampling,
                                   const std::string& workspace);

} // namespace spanfire::core
