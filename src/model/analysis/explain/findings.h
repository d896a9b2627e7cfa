#pragma once

#include "model/analysis/compare/diff.h"
#include "model/analysis/explain/advice.h"

#include <optional>
#include <string>
#include <vector>

namespace spanfire::analysis {

/// How something broke.
enum class Mechanism {
    Unknown,
    Cpu,           ///< A function does more work.
    EventLoop,     ///< A function keeps the only thread from other requests.
    Gc,            ///< Garbage collection.
    Allocation,    ///< More memory is allocated or held.
    Leak,          ///< The heap keeps growing.
    Waiting,       ///< For a lock or a pool: own time grew, and CPU did not.
    Stall,         ///< All that a process does is late, as when it is paused or starved of CPU.
    Host,          ///< The services of one host slowed alike.
    Network,       ///< Between a client span and its server span.
    Queue,         ///< Between a producer and its consumer.
    SlowCall,      ///< The same calls, each slower.
    ExtraCalls,    ///< More requests make a call, as when a cache misses.
    RepeatedCalls, ///< N+1.
    SerialCalls,
    Retries,
    Timeout,
    Errors,
};

/// "cpu", "repeated_calls" and so on; empty for `Unknown`.
std::string_view nameOf(Mechanism mechanism);

/// The one number that sums a finding up. Where the finding has `sides`, their diff gives the same
/// `before` and `after`.
struct Figure {
    std::string label;            ///< "mean latency", "CPU per request", "failed requests"
    std::string unit;             ///< For `formatValue`; "%" for a share from 0 to 100.
    std::optional<double> before; ///< For a standing condition, the other requests, if any.
    double after = 0;
    /// A few dozen values in order of time, for a small picture; may be empty. Those from
    /// `firstAfter` on belong to `after`.
    std::vector<double> series;
    std::size_t firstAfter = 0;
};

/// "12.3 ms to 33.4 ms", or "13" where there is no `before`.
std::string formatFigure(const Figure& figure);
/// "2.7×", "+23%"; empty where `before` is missing or zero.
std::string formatFactor(const Figure& figure);

/// A change that follows from a finding's cause.
struct Symptom {
    std::string service;
    std::string operation;
    std::string text; ///< Stands alone: "GET /cart in shop went from 27.0 ms to 103 ms".
};

struct Finding {
    enum class Kind { Regression, Errors, SlowRequests, BlindSpot };
    /// Findings are ranked by this, and then by the time that they cost.
    enum class Rank { Change, Improvement, Standing, Unobserved };

    Kind kind = Kind::Regression;
    Rank rank = Rank::Change;
    double costNs = 0;
    std::string title; ///< What broke, where and by how much.
    std::string text;  ///< Sentences with figures, which stand without the title.
    std::string cause; ///< A few words for a card: "matchPromo in applyPricing". May be empty.
    std::optional<Figure> figure;
    Mechanism mechanism = Mechanism::Unknown;
    std::optional<std::int64_t> sinceNs; ///< None for a standing condition.
    std::optional<std::int64_t> untilNs; ///< Set if it ended before the data does.
    std::vector<Symptom> symptoms;

    std::string service;
    std::string operation; ///< The innermost span that holds the increase.
    std::string function;
    std::string functionLabel;     ///< With its file, where several functions have its name.
    std::vector<std::string> path; ///< Root first, ending in `function`.
    std::string attribute;         ///< A key.
    std::string callee;            ///< If set, this service is to blame, and not `service`.
    /// Of a blind spot: "silent", "unprofiled", "unlinked" or "unattributed".
    std::string gap;

    /// Shows the evidence. To get the finding's figures, compare `sides` as they are, and do not
    /// narrow them by this.
    query::Selection selection;
    std::optional<Sides> sides; ///< The comparison behind it; each side is a whole selection.

    std::vector<TraceId> traces; ///< Examples.
    std::vector<Advice> advice;
};

/// "regression", "errors", "slow_requests", "blind_spot".
std::string_view nameOf(Finding::Kind kind);

struct ExplainOptions {
    /// Explains the time from here on against the time before, instead of looking for the time of
    /// each change. The selection's `toNs` ends it.
    std::optional<std::int64_t> sinceNs;
    std::size_t limit = 10;                 ///< The most findings; 0 for all.
    std::string endpoint{kDefaultEndpoint}; ///< Where advice tells senders to export to.
};

struct Explanation {
    std::vector<Finding> findings; ///< The most important first. Healthy data gives none.
    std::size_t omitted = 0;       ///< How many more there are beyond the limit.
};

/// What stands out in the selection.
Result<Explanation> explain(const query::Dataset& data, const query::Selection& selection,
                            const ExplainOptions& options = {}, std::stop_token stop = {});

} // namespace spanfire::analysis
