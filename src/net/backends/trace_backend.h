#pragma once

#include "model/coverage/records.h"
#include "model/data/batch.h"
#include "net/backends/api_client.h"

#include <map>
#include <set>

namespace spanfire::net {

/// Conditions on a search beyond its service. Tempo takes the first, and Jaeger the others.
struct TraceFilter {
    std::string traceQl;
    std::string operation;
    std::map<std::string, std::string> tags;
    std::int64_t minDurationNs = 0;
    std::int64_t maxDurationNs = 0;

    /// Empty if there is no condition.
    std::string text() const;
};

struct TraceSearch {
    std::string service; ///< Empty only with TraceQL.
    TraceFilter filter;
};

struct SearchPage {
    std::vector<coverage::FoundTrace> matches;
    std::size_t returned = 0; ///< By the backend, whether they match or not.
    bool isFull = false;      ///< There may be more.
    /// The matches' spans, from a backend that sends them with its answer.
    std::optional<std::vector<data::Batch>> batches;
};

struct FetchedTrace {
    std::vector<data::Batch> batches; ///< None if the backend does not know the trace.
    bool isPartial = false;
};

/// Jaeger or Tempo. Any thread may call it.
class TraceBackend {
public:
    struct Limits {
        std::int64_t resolutionNs;  ///< Of a search's range.
        std::size_t leastPerSearch; ///< How many matches are cheap to ask for.
        std::size_t usualPerSearch;
        std::size_t mostPerSearch;
    };

    TraceBackend(Endpoint endpoint, ClientOptions options)
        : client(std::move(endpoint), std::move(options)) {}
    virtual ~TraceBackend() = default;

    virtual Limits limits() const = 0;
    virtual Result<std::set<std::string>> services(coverage::Interval time) = 0;
    virtual Result<FetchedTrace> fetchTrace(TraceId id) = 0;
    /// Unless it is full, the page has every match that starts in `time`, and perhaps some nearby.
    virtual Result<SearchPage> search(const TraceSearch& search, coverage::Interval time,
                                      std::size_t limit) = 0;
    /// Nothing if the backend keeps no metrics.
    virtual Result<std::optional<std::int64_t>> countRequests(const std::string& service,
                                                              coverage::Interval time) = 0;

    ApiClient client;

protected:
    /// Through the readers of files. A reply that is bad in part is an error.
    Result<std::vector<data::Batch>> decodeSpans(std::string_view reply) const;
    /// Fails if a search of `asked` gave a trace that ran at quite another time.
    Result<void> checkTime(TimeRange trace, coverage::Interval asked) const;
};

/// Drops the spans of all other traces, and the batches that are then empty.
void keepTraces(std::vector<data::Batch>& batches, const std::set<TraceId>& kept);

/// Jaeger and Tempo leave out leading zeros.
std::optional<TraceId> traceIdFromShortHex(std::string_view text);

std::unique_ptr<TraceBackend> openJaeger(Endpoint endpoint, ClientOptions options);
std::unique_ptr<TraceBackend> openTempo(Endpoint endpoint, ClientOptions options);

} // namespace spanfire::net
