#pragma once

#include "model/analysis/compare/sample_weights.h"
#include "model/analysis/compare/stack_diff.h"
#include "model/analysis/requests.h"
#include "model/query/samples/caveats.h"

#include <vector>

namespace spanfire::analysis {

/// All that one side of a diff selects.
struct SideData {
    query::SampleSet samples;
    SampleWeights weights;
    bool hasProfiles = false; ///< Of its type, even if a stack filter leaves no sample.
    std::vector<query::Caveat> caveats;
    Requests requests; ///< Every selected one.
    /// The requests that ran under a profiler that links its samples to spans. Profiling one pod in
    /// ten, or ten seconds a minute, must not dilute the cost of a request.
    Requests profiled;
    /// How long the profiles ran, together; zero if they do not say, or are snapshots.
    double seconds = 0;
    /// How many of `requests` began in that time: what samples without links can be divided by.
    std::size_t requestsInProfiles = 0;
    std::vector<data::ResourceId> resources;

    /// A group's samples, with counts that are fit to estimate their noise.
    void append(const query::SampleGroup& group, std::vector<StackSample>& to) const;
};

Result<SideData> readSide(const query::Dataset& data, const query::Selection& selection,
                          std::string_view within, std::stop_token stop);

} // namespace spanfire::analysis
