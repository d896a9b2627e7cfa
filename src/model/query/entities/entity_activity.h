#pragma once

#include "model/query/samples/sample_counts.h"

#include <cstdint>
#include <map>
#include <vector>

namespace spanfire::query {

/// How much of each signal something sent.
struct Signals {
    std::int64_t spans = 0;
    std::int64_t samples = 0;       ///< Stored rows.
    std::int64_t linkedSamples = 0; ///< Rows whose span is known.
    std::int64_t logRecords = 0;
    std::int64_t metricPoints = 0;
    SampleCounts profiled; ///< The samples that those rows stand for: the count that users see.

    Signals& operator+=(const Signals& more);
    bool operator==(const Signals&) const = default;
};

/// What one resource sent, and when.
struct Activity {
    data::ResourceId resource{};
    Signals sent;
    TimeRange time;     ///< Of every signal; empty if none has a date.
    TimeRange spanTime; ///< Spans are dated exactly, while a profile's window may begin early.
    std::map<data::ScopeId, Signals> scopes;
};

/// Every resource that sent something. A pprof file counts for the resources that it adopts.
std::vector<Activity> activities(const Dataset& data);

} // namespace spanfire::query
