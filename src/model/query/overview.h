#pragma once

#include "model/query/dataset.h"
#include "model/query/samples/call_tree.h"
#include "model/query/samples/sample_counts.h"

#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::query {

struct TypeTotal {
    SampleType type;
    Kind kind = Kind::Delta;
    std::int64_t total = 0; ///< Combined over time as its kind asks.
    std::int64_t samples = 0;
    std::optional<Error> overflow; ///< Why there is no total.
};

/// What one service sends, and how well its samples link.
struct Coverage {
    std::string service; ///< Empty for data that names none.
    std::int64_t spans = 0;
    std::int64_t logRecords = 0;
    std::int64_t metricPoints = 0;
    std::int64_t samples = 0;       ///< Samples that the profilers took.
    std::int64_t taggedSamples = 0; ///< Samples that carry a span id.
    std::int64_t linkedSamples = 0; ///< Samples whose span is known.
    SampleCounts::Weight weight;    ///< For the shares that are tagged and linked.

    SPANFIRE_FIELDS(Coverage, service, spans, logRecords, metricPoints, samples, taggedSamples,
                    linkedSamples, weight);
};

struct OverviewCounts {
    std::int64_t samples = 0;      ///< Stored rows.
    std::int64_t samplesTaken = 0; ///< Samples that the profilers took: the count that users see.
    std::int64_t profiles = 0;
    std::int64_t spans = 0;
    std::int64_t traces = 0;
    std::int64_t logRecords = 0;
    std::int64_t metricPoints = 0;
    std::int64_t linkedSpans = 0; ///< Distinct span ids that samples carry, known or not.
    TimeRange time;
    std::vector<std::string> services; ///< Sorted.
    std::vector<Coverage> coverage;

    SPANFIRE_FIELDS(OverviewCounts, samples, samplesTaken, profiles, spans, traces, logRecords,
                    metricPoints, linkedSpans, time, services, coverage);
};

/// What a workspace holds.
struct Overview : OverviewCounts {
    std::vector<TypeTotal> types;      ///< The default first; each as it is stored.
    std::vector<data::Source> sources; ///< Sorted.
};

Overview overview(const Dataset& data);

/// Sorted by service.
std::vector<Coverage> coverage(const Dataset& data);

} // namespace spanfire::query
