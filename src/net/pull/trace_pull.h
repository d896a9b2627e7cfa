#pragma once

#include "net/pull/pull_writer.h"
#include "net/pull/request.h"

namespace spanfire::net {

/// Copies traces from one backend.
///
/// A search gives the first matches that the backend comes upon, which may well be the slowest or
/// the newest. So a range is cut into slices, and each slice is searched in windows so short that a
/// search gives all of their traces. Of these, the earliest are taken until the slice has its share
/// of the limit. The workspace then holds every trace of some short stretches all over the range,
/// which is a fair sample, and records those stretches.
class TracePull {
public:
    TracePull(TraceBackend& backend, PullWriter& writer, std::span<const coverage::Record> covered)
        : backend_(backend), writer_(writer), covered_(covered) {}

    /// False if the backend does not know it.
    Result<bool> pullTrace(TraceId id);
    Result<void> pullRange(const std::vector<TraceSearch>& queries, const PullRequest& request);

    /// Those that were asked for and that the workspace now has, whichever pull brought them.
    const std::set<TraceId>& traces() const { return traces_; }

private:
    struct Search {
        TraceSearch query;
        coverage::Record record;     ///< What all of its records share.
        coverage::Intervals done;    ///< Needs no more searching in this pull.
        coverage::Intervals earlier; ///< Searched by other pulls.
        bool isSampled = false;
        std::int64_t windowNs = std::numeric_limits<std::int64_t>::max(); ///< The last that fitted.
    };

    struct Slice {
        Search* search;
        coverage::Interval time;
    };

    Search recall(const TraceSearch& query, const PullRequest& request);
    Result<void> fill(const std::vector<Slice>& wanted, std::size_t limit);
    Result<void> scan(Slice slice, std::size_t quota);
    /// Returns how many traces were new, and cuts `window` short where the quota ends.
    Result<std::size_t> take(Search& search, coverage::Interval& window, SearchPage page,
                             std::size_t quota);
    Result<std::vector<data::Batch>> fetch(TraceId id, std::vector<coverage::Record>& records);
    Result<void> store(std::vector<data::Batch> batches, std::vector<coverage::Record> records);
    Result<void> countRequests(const Search& search, coverage::Interval time);
    coverage::Record lossOf(std::string sentence, std::string name) const;

    TraceBackend& backend_;
    PullWriter& writer_;
    std::span<const coverage::Record> covered_;
    std::size_t limit_ = 0;
    std::mutex mutex_; ///< For the sets of traces and the searches' state.
    std::set<TraceId> traces_;
    std::set<TraceId> stored_; ///< By this pull.
};

} // namespace spanfire::net
